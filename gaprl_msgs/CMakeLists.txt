cmake_minimum_required(VERSION 3.20)
project(gaprl_msgs)

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  action/Pick.action
  msg/CartesianCommand.msg
  msg/Grasp.msg
  msg/GraspArray.msg
  msg/Look.msg
  msg/PickState.msg
  msg/Target.msg
  srv/Plan.srv
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
