"""Depth from a RealSense, through its SDK."""
