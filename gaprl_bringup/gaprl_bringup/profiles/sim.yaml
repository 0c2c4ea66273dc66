# The simulated cell: a UR5e with a Robotiq 2F-85 and a RealSense D435 on its wrist.
# Units are metres, radians and seconds; quaternions are x, y, z, w.
# What is left out keeps its default from gaprl_core.profile.

arm:
  joints:
    - shoulder_pan_joint
    - shoulder_lift_joint
    - elbow_joint
    - wrist_1_joint
    - wrist_2_joint
    - wrist_3_joint
  base_frame: base_link  # The work area lies along its +x.
  flange_frame: tool0
  # The centre of the closed pads: z approaches and x closes. The gripper is bolted on half a
  # turn round, so that wrist 3 starts in the middle of its range.
  tool:
    position: [0.0, 0.0, 0.1547]
    quaternion: [0.0, 0.0, 1.0, 0.0]
  # Elbow up and tool down, 0.55 m from the base and 0.30 m above the support, with the camera
  # on the base's side.
  view: [-0.2448, -1.4652, 1.3395, -1.4451, -1.5708, -0.2448]
  # Where `--place` lets go: over the table, to the left of the base.
  place: [0.9773, -1.4128, 1.745, -1.903, -1.5708, -0.2427]

# The camera's optical frame in the tool frame: tilted 30 degrees towards the fingers, which it
# sees from beyond its blind range. The simulator mounts the true camera slightly off this pose.
calibration:
  position: [0.0, -0.13, -0.17]
  quaternion: [-0.258819, 0.0, 0.0, 0.965926]

workspace:
  x: [0.25, 0.9]
  y: [-0.65, 0.65]
  support: 0.08  # The top of the belt or plate.
  ceiling: 0.6
  travel: {x: [0.0, 0.3], y: [0.3, 0.65], z: [0.08, 0.6]}  # More room, on the way to the place.

# Of the tool.
limits:
  speed: 0.6
  acceleration: 3.0
  turn_rate: 1.5
