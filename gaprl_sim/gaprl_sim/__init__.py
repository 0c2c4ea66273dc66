"""The simulated cell, its benchmarks and the training that runs on it."""
