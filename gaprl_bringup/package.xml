<?xml version="1.0"?>
<package format="3">
  <name>gaprl_bringup</name>
  <version>0.1.0</version>
  <description>Cell profiles, the assembled stack and the gaprl command.</description>
  <maintainer email="maintainers@gaprl.invalid">The gaprl maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>gaprl_control</exec_depend>
  <exec_depend>gaprl_core</exec_depend>
  <exec_depend>gaprl_msgs</exec_depend>
  <exec_depend>gaprl_perception</exec_depend>
  <exec_depend>gaprl_policy</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch_yaml</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-rosbags-pip</exec_depend>
  <exec_depend>python3-ruamel.yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2bag</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosbag2_storage_mcap</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <!-- From pip, as rosdep has no key for them: threadpoolctl, tyro. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
