<?xml version="1.0"?>
<package format="3">
  <name>gaprl_control</name>
  <version>0.1.0</version>
  <description>The Cartesian servo, the safety supervisor and the pick sequence.</description>
  <maintainer email="maintainers@gaprl.invalid">The gaprl maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>control_msgs</exec_depend>
  <exec_depend>controller_manager_msgs</exec_depend>
  <exec_depend>gaprl_core</exec_depend>
  <exec_depend>gaprl_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>python3-numba</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>ur_dashboard_msgs</exec_depend>
  <!-- Only for a profile that names a MoveIt configuration: moveit_py, moveit_configs_utils. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
