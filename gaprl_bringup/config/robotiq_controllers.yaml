# The 2F-85's controllers. Robotiq's own file names command interfaces that its driver lacks.
/**/controller_manager:
  ros__parameters:
    update_rate: 100  # The serial link is no faster.
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    robotiq_gripper_controller:
      type: parallel_gripper_action_controller/GripperActionController

/**/robotiq_gripper_controller:
  ros__parameters:
    joint: robotiq_85_left_knuckle_joint
    state_interfaces: [position, velocity]
    allow_stalling: true
    max_effort_interface: robotiq_85_left_knuckle_joint/set_gripper_max_effort
    max_effort: 40.0  # N, for goals that give none.
    max_velocity_interface: robotiq_85_left_knuckle_joint/set_gripper_max_velocity
    max_velocity: 0.15  # m/s of the gap.
