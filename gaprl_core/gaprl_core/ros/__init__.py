"""What the nodes share. Nothing else in gaprl_core imports ROS."""
