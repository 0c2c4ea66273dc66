<?xml version="1.0"?>
<package format="3">
  <name>gaprl_perception</name>
  <version>0.1.0</version>
  <description>Finds and follows grasps in depth images.</description>
  <maintainer email="maintainers@gaprl.invalid">The gaprl maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>gaprl_core</exec_depend>
  <exec_depend>gaprl_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>python3-numba</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-pyrealsense2-pip</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-trimesh-pip</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <!-- From pip, as rosdep has no key for them: pypcd4, tifffile. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
