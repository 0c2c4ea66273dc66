"""The graph's names and qualities of service. The drivers' other topics are in the profile."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

CLOCK = "/clock"
DIAGNOSTICS = "/diagnostics"
TF_STATIC = "/tf_static"

GRASPS = "gaprl/grasps"
COMMAND = "gaprl/command"
PICK_STATE = "gaprl/pick_state"
LOOKS = "gaprl/looks"
NOTES = "gaprl/notes"
MARKERS = "gaprl/markers"
CLICKS = "clicked_point"
PICK = "gaprl/pick"
ENABLE = "gaprl/enable"
STOP = "gaprl/stop"
RESET = "gaprl/reset"
RELEASE = "gaprl/release"
PLAN = "gaprl/plan"

NEWEST = QoSProfile(depth=1)
"""Work never queues. It is reliable because best effort loses most large images."""

SERIES = QoSProfile(depth=100)
"""For topics whose every message counts."""

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

ALL_LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""For a latched topic with several publishers."""

SENSED = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For subscribers to a driver's small, frequent messages. It matches every publisher."""

JOINTS = QoSProfile(depth=250, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Likewise, but it keeps the history that poses an image."""
