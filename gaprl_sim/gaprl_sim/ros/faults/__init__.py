"""The fault campaign: what goes wrong, how it is made to, and what must hold meanwhile."""
