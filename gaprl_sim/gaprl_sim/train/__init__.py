"""Training on the simulator: data, demonstrations and the `gaprl train` commands."""
