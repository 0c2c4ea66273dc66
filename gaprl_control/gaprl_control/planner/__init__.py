"""Collision-free paths from MoveIt, in a process of their own."""
