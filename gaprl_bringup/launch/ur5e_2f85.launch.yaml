# A whole cell: the UR, Robotiq and RealSense drivers, and gaprl. It takes robot.launch.yaml's
# arguments too, and suits the profiles ur5e_2f85_*.yaml.
launch:
  - arg: {name: profile, description: "The cell's profile"}
  - arg: {name: robot_ip, description: "The UR's address"}
  - arg: {name: kinematics, description: "This arm's own calibration, from ur_calibration"}
  - arg: {name: gripper_port, default: /dev/ttyUSB0, description: "The Robotiq's serial port"}

  # Each in a group, so that the drivers' arguments do not leak into one another.
  - group:
      - include:
          file: $(find-pkg-share ur_robot_driver)/launch/ur_control.launch.py
          arg:
            - {name: ur_type, value: ur5e}
            - {name: robot_ip, value: $(var robot_ip)}
            - {name: kinematics_params_file, value: $(var kinematics)}
            - {name: launch_rviz, value: "false"}

  # Robotiq's own launch file would take the UR's /controller_manager and /robot_description.
  - group:
      - push_ros_namespace: {namespace: /robotiq}
      - node:
          pkg: robot_state_publisher
          exec: robot_state_publisher
          param:
            - name: robot_description
              type: str
              value: >-
                $(command 'xacro $(find-pkg-share robotiq_description)/urdf/robotiq_2f_85_gripper.urdf.xacro
                use_fake_hardware:=false com_port:=$(var gripper_port)')
          remap:
            - {from: /tf, to: tf}
            - {from: /tf_static, to: tf_static}
      - node:
          pkg: controller_manager
          exec: ros2_control_node
          output: screen
          param:
            - from: $(find-pkg-share gaprl_bringup)/config/robotiq_controllers.yaml
      - node:
          pkg: controller_manager
          exec: spawner
          args: >-
            joint_state_broadcaster robotiq_gripper_controller -c /robotiq/controller_manager
            -p $(find-pkg-share gaprl_bringup)/config/robotiq_controllers.yaml

  # The camera's launch file warns of every argument that is not its own, so it is shown none.
  - group:
      forwarding: false
      children:
        - set_env:
            name: FASTRTPS_DEFAULT_PROFILES_FILE
            value: $(env FASTRTPS_DEFAULT_PROFILES_FILE $(find-pkg-share gaprl_core)/fastdds.xml)
        - include:
            file: $(find-pkg-share realsense2_camera)/launch/rs_launch.py
            arg:
              - {name: depth_module.depth_profile, value: "848,480,30"}

  - include:
      file: $(find-pkg-share gaprl_bringup)/launch/robot.launch.yaml
      arg:
        - {name: profile, value: $(var profile)}
        - {name: camera, value: "false"}
