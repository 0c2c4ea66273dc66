"""Runs a recording through perception, with no ROS running and no frame dropped."""
