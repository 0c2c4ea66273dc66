# Plays a recording into perception, the policy and RViz. No controller is started.
launch:
  - arg: {name: bag, description: "The recording's folder"}
  - arg: {name: profile, default: $(var bag)/profile.yaml, description: "Other settings to try"}
  - arg: {name: namespace, default: "", description: "The one that it was recorded in"}
  - arg: {name: offset, default: "0", description: "s into the recording at which to start"}
  - arg: {name: rate, default: "1", description: "Of real time"}
  - arg: {name: loop, default: "false", description: "Play it again and again"}
  - arg: {name: delay, default: "10", description: "s for the nodes to start, before it plays"}
  - arg: {name: rviz, default: "true", description: "Open RViz"}
  - arg: {name: domain, default: "232", description: "A DDS domain that nothing else uses"}

  # A recording has a real arm's topic names, so it must never meet one.
  - include:
      file: $(find-pkg-share gaprl_bringup)/launch/isolate.launch.yaml
      arg:
        - {name: domain, value: $(var domain)}

  - group:
      - push_ros_namespace: {namespace: /$(var namespace)}
      - set_parameter: {name: use_sim_time, value: "true"}
      - set_parameter: {name: profile, value: $(var profile)}
      - node:
          pkg: gaprl_bringup
          exec: statics
          output: screen
          on_exit: shutdown
          param:
            - {name: bag, value: $(var bag), type: str}
      - node: {pkg: gaprl_perception, exec: perception, output: screen, on_exit: shutdown}
      - node: {pkg: gaprl_policy, exec: policy, output: screen, on_exit: shutdown}
      - include:
          file: $(find-pkg-share gaprl_bringup)/launch/observe.launch.yaml
          arg:
            - {name: record, value: "false"}

  # The path goes by the environment, so that no character of it is ever read as a command.
  - set_env: {name: GAPRL_BAG, value: $(var bag)}
  - timer:
      period: $(var delay)
      children:
        # Neither what the nodes make anew nor anything that commands a robot is played.
        - executable:
            cmd: >-
              sh -c 'exec ros2 bag play "$GAPRL_BAG" "$@"' play --clock 200 --disable-keyboard-controls
              --start-offset $(var offset) --rate $(var rate) $(if $(var loop) --loop --log-level=info)
              --exclude-regex '.*/(commands?|joint_trajectory|script_command|_action/.*|clock|gaprl/(grasps|looks|notes|markers|cloud|centres/.*))'
            output: screen
            on_exit: shutdown
