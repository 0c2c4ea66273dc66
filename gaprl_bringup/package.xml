<?xml version="1.0"?>
<package format="3">
  <name>gaprl_bringup</name>
  <version>0.1.0</version>
  <description>Cell profiles, the assembled stack and the gaprl command.</description>
  <maintainer email="maintainers@gaprl.invalid">The gaprl maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>gaprl_control</exec_depend>
  <exec_depend>gaprl_core</exec_depend>
  <exec_depend>gaprl_perception</exec_depend>
  <exec_depend>gaprl_policy</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <!-- From pip, as rosdep has no key for it: tyro. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
