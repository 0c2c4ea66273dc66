"""Depth images to tracked grasps on a moving target."""
