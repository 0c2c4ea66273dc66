"""The commands that speak to a live cell. Each imports ROS only once it runs."""
