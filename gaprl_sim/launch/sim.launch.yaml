# The graph of `gaprl demo`: picks on the simulated cell, then exits.
launch:
  - arg: {name: profile, default: $(find-pkg-share gaprl_bringup)/profiles/sim.yaml, description: The cell's profile}
  - arg: {name: domain, default: "231", description: A DDS domain that nothing else uses}
  - arg: {name: manual, default: "false", description: "true leaves the picks to you, as on a robot"}
  # These are options of `gaprl demo`. An empty one keeps its default.
  - arg: {name: episodes, default: "", description: "How many picks to run"}
  - arg: {name: motion, default: "", description: "How the object moves"}
  - arg: {name: speed, default: "", description: "m/s of the object"}
  - arg: {name: spin, default: "", description: "Degrees/s of the object"}
  - arg: {name: paths, default: "", description: "A folder of CSV paths"}
  - arg: {name: clutter, default: "", description: "How many other objects"}
  - arg: {name: seed, default: "", description: "Draws the objects and their motions"}
  - arg: {name: skip, default: "", description: "How many of its episodes to pass over"}
  - arg: {name: real_time, default: "", description: "true waits for no node"}
  - arg: {name: place, default: "", description: "true puts each object down"}
  - arg: {name: objects, default: "", description: "A folder of meshes"}
  - arg: {name: split, default: "", description: "A split of that folder"}
  - arg: {name: gif, default: "", description: "Where to write a GIF of the first episode"}
  - arg: {name: patience, default: "", description: "s before a silent node counts as hung"}

  # The simulator has a real arm's topic names, so the graph must never meet one.
  - include:
      file: $(find-pkg-share gaprl_bringup)/launch/isolate.launch.yaml
      arg:
        - {name: domain, value: $(var domain)}

  - set_parameter: {name: use_sim_time, value: "true"}
  - set_parameter: {name: profile, value: $(var profile)}

  - node: {pkg: gaprl_perception, exec: perception, output: screen, on_exit: shutdown}
  - node: {pkg: gaprl_policy, exec: policy, output: screen, on_exit: shutdown}
  - node: {pkg: gaprl_control, exec: controller, output: screen, on_exit: shutdown}
  - include:
      file: $(find-pkg-share gaprl_bringup)/launch/observe.launch.yaml
  - node:
      pkg: gaprl_sim
      exec: simulator
      output: screen
      on_exit: shutdown
      param:
        - {name: use_sim_time, value: false}  # It is the source of that time.
        - {name: episodes, value: $(var episodes), type: str}
        - {name: motion, value: $(var motion), type: str}
        - {name: speed, value: $(var speed), type: str}
        - {name: spin, value: $(var spin), type: str}
        - {name: paths, value: $(var paths), type: str}
        - {name: clutter, value: $(var clutter), type: str}
        - {name: seed, value: $(var seed), type: str}
        - {name: skip, value: $(var skip), type: str}
        - {name: real_time, value: $(var real_time), type: str}
        - {name: place, value: $(var place), type: str}
        - {name: manual, value: $(var manual), type: str}
        - {name: objects, value: $(var objects), type: str}
        - {name: split, value: $(var split), type: str}
        - {name: gif, value: $(var gif), type: str}
        - {name: patience, value: $(var patience), type: str}
