# RViz and the recorder, for the launch files that have set the parameter `profile`.
launch:
  - arg: {name: rviz, default: "false", description: "Open RViz"}
  - arg: {name: record, default: "false", description: "Write a bag"}
  - arg: {name: bag, default: "", description: "A new folder for it. Empty names one by the time"}

  - node:
      pkg: gaprl_bringup
      exec: recorder
      output: screen
      if: $(var record)
      param:
        - {name: bag, value: $(var bag), type: str}
  - node: {pkg: gaprl_bringup, exec: markers, output: screen, if: $(var rviz)}
  - node:
      pkg: rviz2
      exec: rviz2
      args: -d $(find-pkg-share gaprl_bringup)/config/gaprl.rviz
      if: $(var rviz)
