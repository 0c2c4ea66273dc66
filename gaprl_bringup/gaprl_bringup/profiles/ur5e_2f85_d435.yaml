# A UR5e with a Robotiq 2F-85 and a RealSense D435 on its wrist, as ur5e_2f85.launch.yaml starts them.
# Copy this file, and correct every line marked SET. `gaprl doctor` then checks the result.
# Units are metres, radians and seconds; quaternions are x, y, z, w.

arm:
  # In the order of the position controller's `joints`.
  joints:
    - shoulder_pan_joint
    - shoulder_lift_joint
    - elbow_joint
    - wrist_1_joint
    - wrist_2_joint
    - wrist_3_joint
  base_frame: base_link  # The pendant's `base` is this turned half a turn: its x and y are negated.
  flange_frame: tool0
  # SET: the centre of the closed pads, from the flange. z approaches and x closes. Add the
  # thickness of the camera's bracket, if that is under the gripper.
  tool:
    position: [0.0, 0.0, 0.1547]
    quaternion: [0.0, 0.0, 1.0, 0.0]
  # SET with `gaprl teach view`: tool down, about 0.3 m above where objects will pass.
  view: [-0.2448, -1.4652, 1.3395, -1.4451, -1.5708, -0.2448]
  # `gaprl teach place` and `gaprl teach waypoint` add where to let go, and the way there.

  # `gaprl enable` activates this controller. For a trajectory controller, change the name in
  # both lines, end the topic in /joint_trajectory, and add `interface: trajectory`.
  controller: forward_position_controller
  topic: /forward_position_controller/commands
  safety_topic: /io_and_status_controller/safety_mode

gripper:
  interface: parallel_gripper_command
  topic: /robotiq/robotiq_gripper_controller/gripper_cmd
  states_topic: /robotiq/joint_states
  effort: 40  # N. Raise it if objects slip.

camera:
  # It is blind inside 0.17 m, so mount it at least that far from the fingertips.
  stream: [848, 480, 30]
  size: [0.09, 0.025, 0.025]  # Enlarge this to take in the bracket and the plug.

# SET: the file that easy_handeye2 saved. Or `tf`, or a `position` and a `quaternion` that place the
# camera's optical frame in the tool frame. There is no safe guess, so none is given.
calibration: ~/.ros2/easy_handeye2/calibrations/wrist.calib

workspace:
  # SET: where objects are picked, in base_frame. The tool stays inside.
  x: [0.3, 0.8]
  y: [-0.4, 0.4]
  support: 0.08  # SET with `gaprl teach support`: the height of the belt or table.
  ceiling: 0.6
  # More room for the tool on its way to the place. Nothing there is picked.
  # travel: {x: [0.0, 0.3], y: [0.3, 0.65], z: [0.08, 0.6]}
  # SET: rails, posts and walls within the arm's reach.
  # keep_out:
  #   - {x: [0.70, 0.72], y: [-1, 1], z: [0, 0.14]}

limits:
  speed: 0.25  # m/s of the tool. It must be well above the belt's.
  support_clearance: 0.005  # Lower it to 0.0025 for flat objects, once the support is known well.
  wrist_force: 70  # N.

control:
  empty_gap: 0.002  # The gripper reports its position in steps of about 0.4 mm.

# To have MoveIt plan the moves to the view and the place, in place of waypoints:
# moveit: {package: ur_moveit_config, srdf: srdf/ur.srdf.xacro, mappings: {name: ur5e}}
