# The fields that gaprl uses of interfaces that the ROS wheels lack, so that tests can send them
# over DDS. The modules in the folder above give them their upstream names.
cmake_minimum_required(VERSION 3.20)
project(gaprl_test_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(sensor_msgs REQUIRED)

file(GLOB interfaces RELATIVE "${PROJECT_SOURCE_DIR}" action/* msg/* srv/*)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs
)
ament_package()
