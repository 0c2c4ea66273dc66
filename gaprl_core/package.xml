<?xml version="1.0"?>
<package format="3">
  <name>gaprl_core</name>
  <version>0.1.0</version>
  <description>Geometry, kinematics, the cell profile, and what all gaprl nodes share.</description>
  <maintainer email="maintainers@gaprl.invalid">The gaprl maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>gaprl_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>pinocchio</exec_depend>
  <exec_depend>python3-joblib</exec_depend>
  <exec_depend>python3-numba</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-onnxruntime-pip</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>python3-ruamel.yaml</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>sensor_msgs_py</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>tf2_ros_py</exec_depend>
  <!-- From pip, as rosdep has no key for them: safetensors, threadpoolctl. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
