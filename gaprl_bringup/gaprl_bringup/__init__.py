"""Assembles the stages from a profile, and the `gaprl` command."""
