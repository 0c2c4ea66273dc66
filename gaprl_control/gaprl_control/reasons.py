"""Why a pick ends."""

from enum import StrEnum


class Reason(StrEnum):
    PICKED = "picked"
    CANCELLED = "cancelled"
    TIMEOUT = "timeout"
    NO_GRASP = "no_grasp"
    ALREADY_HOLDING = "already_holding"
    DROPPED = "dropped"
    LIFT_BLOCKED = "lift_blocked"
    GRIPPER_STUCK = "gripper_stuck"
    ARM_MOVING = "arm_moving"
    STALE_JOINTS = "stale_joints"
    STALE_COMMANDS = "stale_commands"
    STALE_DEPTH = "stale_depth"
    BAD_COMMAND = "bad_command"
    TRACKING_ERROR = "tracking_error"
    CLOCK_JUMP = "clock_jump"
