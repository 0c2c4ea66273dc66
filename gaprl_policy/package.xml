<?xml version="1.0"?>
<package format="3">
  <name>gaprl_policy</name>
  <version>0.1.0</version>
  <description>The learned policy that steers the tool to a moving grasp.</description>
  <maintainer email="maintainers@gaprl.invalid">The gaprl maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>gaprl_core</exec_depend>
  <exec_depend>gaprl_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <!-- Only its trainer needs more, and gaprl_sim, which runs that, declares it. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
