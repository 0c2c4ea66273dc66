"""The graph's names and qualities of service. The drivers' other topics are in the profile."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

CLOCK = "/clock"
JOINT_STATES = "/joint_states"
ROBOT_DESCRIPTION = "/robot_description"

GRASPS = "gaprl/grasps"
COMMAND = "gaprl/command"
PICK_STATE = "gaprl/pick_state"
PICK = "gaprl/pick"

NEWEST = QoSProfile(depth=1)
"""Work never queues. It is reliable because best effort loses most large images."""

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

JOINTS = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For subscribers. It matches every publisher, and keeps the history that poses an image."""
