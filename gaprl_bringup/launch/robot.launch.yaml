# gaprl's nodes, beside drivers that are already running. Nothing moves until `gaprl enable`.
launch:
  - arg: {name: profile, description: "The cell's profile"}
  - arg: {name: namespace, default: "", description: "Of gaprl's nodes and topics"}
  - arg: {name: rviz, default: "false", description: "Open RViz"}
  - arg: {name: record, default: "false", description: "Write a bag"}
  - arg: {name: bag, default: "", description: "A new folder for it. Empty names one by the time"}
  - arg: {name: use_sim_time, default: "false", description: "Follow /clock"}
  # Which nodes run on this host.
  - arg: {name: camera, default: "true", description: "false if realsense-ros has the camera"}
  - arg: {name: perception, default: "true", description: "Run perception here"}
  - arg: {name: policy, default: "true", description: "Run the policy here"}
  - arg: {name: controller, default: "true", description: "Run the controller and planner here"}

  - group:
      - push_ros_namespace: {namespace: /$(var namespace)}
      - set_parameter: {name: use_sim_time, value: $(var use_sim_time)}
      - set_parameter: {name: profile, value: $(var profile)}

      # A node that dies takes no other with it: the controller must stay, to brake.
      - node: {pkg: gaprl_perception, exec: camera, output: screen, if: $(var camera)}
      - node: {pkg: gaprl_perception, exec: perception, output: screen, if: $(var perception)}
      - node: {pkg: gaprl_policy, exec: policy, output: screen, if: $(var policy)}
      - node: {pkg: gaprl_control, exec: controller, output: screen, if: $(var controller)}
      - node: {pkg: gaprl_control, exec: planner, output: screen, if: $(var controller)}
      - include:
          file: $(find-pkg-share gaprl_bringup)/launch/observe.launch.yaml
