# The part of the wheel that makes its environment a ROS prefix: gaprl_msgs, built against the
# ROS wheels, and what `ros2 launch` and `ros2 run` look for. colcon does not use this file.
cmake_minimum_required(VERSION 3.21)
project(gaprl C CXX)

cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)

find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(
  COMMAND "${Python3_EXECUTABLE}" -c
    "import ament_package, pathlib; print(pathlib.Path(ament_package.__file__).parents[4], end='')"
  OUTPUT_VARIABLE ros_prefix
  COMMAND_ERROR_IS_FATAL ANY
)
set(ENV{AMENT_PREFIX_PATH} "${ros_prefix}")
list(PREPEND CMAKE_PREFIX_PATH "${ros_prefix}")
set(BUILD_TESTING OFF)

# The ROS wheels export include folders that exist only on the machine that built them.
find_package(ament_cmake REQUIRED)
find_package(action_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
get_directory_property(bindings IMPORTED_TARGETS)
list(FILTER bindings INCLUDE REGEX "__rosidl_generator_py$")
set_target_properties(${bindings} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")

add_subdirectory("${root}/gaprl_msgs" gaprl_msgs)

option(GAPRL_TEST_INTERFACES "Also build the interfaces that only tests use" OFF)
if(GAPRL_TEST_INTERFACES)
  set(CMAKE_C_FLAGS_RELEASE -O0)
  set(CMAKE_CXX_FLAGS_RELEASE -O0)
  add_subdirectory("${root}/tests/doubles/interfaces" gaprl_test_msgs)
endif()

file(GLOB markers "${root}/gaprl_*/resource/*")
install(FILES ${markers} DESTINATION share/ament_index/resource_index/packages)
foreach(marker IN LISTS markers)
  cmake_path(GET marker FILENAME package)
  install(FILES "${root}/${package}/package.xml" DESTINATION share/${package})
endforeach()
foreach(folder gaprl_bringup/profiles launch config)
  install(DIRECTORY "${root}/gaprl_bringup/${folder}" DESTINATION share/gaprl_bringup)
endforeach()
install(FILES "${root}/gaprl_core/gaprl_core/ros/fastdds.xml" DESTINATION share/gaprl_core)
install(DIRECTORY "${root}/gaprl_sim/launch" DESTINATION share/gaprl_sim)

function(install_node module name)
  string(REGEX MATCH "^[^.]+" package ${module})
  configure_file(node.in ${name} @ONLY)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/${name}" DESTINATION lib/${package})
endfunction()
install_node(gaprl_perception perception)
install_node(gaprl_perception.camera camera)
install_node(gaprl_policy policy)
install_node(gaprl_control controller)
install_node(gaprl_control.planner planner)
install_node(gaprl_bringup.recorder recorder)
install_node(gaprl_bringup.markers markers)
install_node(gaprl_bringup.statics statics)
install_node(gaprl_sim simulator)
