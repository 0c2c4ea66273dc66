"""Trackers that are given grasps in one depth image and follow them through the rest."""
