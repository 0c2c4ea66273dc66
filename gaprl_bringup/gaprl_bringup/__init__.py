"""Assembles the stages from a profile, and the `gaprl` command."""

from pathlib import Path

SIM_PROFILE = Path(__file__).parent / "profiles" / "sim.yaml"
"""The profile of the simulated cell."""
