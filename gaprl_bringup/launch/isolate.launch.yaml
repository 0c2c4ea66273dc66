# Keeps whatever is launched after it on this host, in a DDS domain of its own.
launch:
  - arg: {name: domain, description: "A DDS domain that nothing else uses"}
  - set_env: {name: ROS_DOMAIN_ID, value: $(var domain)}
  - set_env: {name: ROS_AUTOMATIC_DISCOVERY_RANGE, value: LOCALHOST}
  - set_env: {name: RMW_IMPLEMENTATION, value: rmw_fastrtps_cpp}
  - unset_env: {name: ROS_STATIC_PEERS}
  - unset_env: {name: ROS_DISCOVERY_SERVER}
  - unset_env: {name: ROS_LOCALHOST_ONLY}
  - unset_env: {name: FASTRTPS_DEFAULT_PROFILES_FILE}
