"""Benchmarks in the simulated cell."""
