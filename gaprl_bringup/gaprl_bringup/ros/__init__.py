"""The commands' side of the ROS graph."""
