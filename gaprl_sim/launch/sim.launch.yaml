# The graph of `gaprl demo`: picks on the simulated cell, then exits.
launch:
  - arg: {name: profile, default: $(find-pkg-share gaprl_bringup)/profiles/sim.yaml, description: The cell's profile}
  - arg: {name: episodes, default: "1", description: How many picks to run}
  - arg: {name: motion, default: conveyor, description: How the object moves}
  - arg: {name: seed, default: "0", description: Draws the objects and their motions}
  - arg: {name: domain, default: "231", description: A DDS domain that no robot uses}

  # The simulator has a real arm's topic names, so the graph must never meet one.
  - set_env: {name: ROS_DOMAIN_ID, value: $(var domain)}
  - set_env: {name: ROS_AUTOMATIC_DISCOVERY_RANGE, value: LOCALHOST}
  - set_env: {name: RMW_IMPLEMENTATION, value: rmw_fastrtps_cpp}
  - unset_env: {name: ROS_STATIC_PEERS}
  - unset_env: {name: ROS_DISCOVERY_SERVER}
  - unset_env: {name: ROS_LOCALHOST_ONLY}
  - unset_env: {name: FASTRTPS_DEFAULT_PROFILES_FILE}

  - set_parameter: {name: use_sim_time, value: "true"}
  - set_parameter: {name: profile, value: $(var profile)}

  - node: {pkg: gaprl_perception, exec: perception, output: screen, on_exit: shutdown}
  - node: {pkg: gaprl_policy, exec: policy, output: screen, on_exit: shutdown}
  - node: {pkg: gaprl_control, exec: controller, output: screen, on_exit: shutdown}
  - node:
      pkg: gaprl_sim
      exec: simulator
      output: screen
      on_exit: shutdown
      param:
        - {name: episodes, value: $(var episodes)}
        - {name: motion, value: $(var motion)}
        - {name: seed, value: $(var seed)}
