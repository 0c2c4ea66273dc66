"""Why a pick ends, and what to tell whoever asked for it."""

from enum import StrEnum


class Reason(StrEnum):
    PICKED = "picked"
    PLACED = "placed"
    DRY_RUN = "dry_run"
    CANCELLED = "cancelled"
    STOPPED = "stopped"
    TIMEOUT = "timeout"
    NO_GRASP = "no_grasp"
    ALREADY_HOLDING = "already_holding"
    DROPPED = "dropped"
    LIFT_BLOCKED = "lift_blocked"
    GRIPPER_STUCK = "gripper_stuck"
    TOO_FAR = "too_far"
    NO_PATH = "no_path"
    PATH_BLOCKED = "path_blocked"
    ARM_MOVING = "arm_moving"
    STALE_JOINTS = "stale_joints"
    STALE_FORCE = "stale_force"
    STALE_COMMANDS = "stale_commands"
    STALE_DEPTH = "stale_depth"
    BAD_COMMAND = "bad_command"
    CLOCK_JUMP = "clock_jump"
    TRACKING_ERROR = "tracking_error"
    JOINT_JUMP = "joint_jump"
    WRIST_FORCE = "wrist_force"
    PROTECTIVE_STOP = "protective_stop"
    PROGRAM_STOPPED = "program_stopped"


SUCCESSES = (Reason.PICKED, Reason.PLACED)

_DOCTOR = "run `gaprl doctor`"
EXPLANATIONS = {
    Reason.PICKED: "the object is lifted and held",
    Reason.PLACED: "the object was put down, and the arm is back at its view",
    Reason.DRY_RUN: "nothing moved; `gaprl enable` allows it",
    Reason.CANCELLED: "the pick was cancelled",
    Reason.STOPPED: "the controller was stopped; `gaprl enable` allows it to move again",
    Reason.TIMEOUT: "a grasp was seen but not made in time; check that the object is within reach",
    Reason.NO_GRASP: "no grasp was seen; check that the object is in view and inside the workspace",
    Reason.ALREADY_HOLDING: "the fingers hold something; place it, or run `gaprl release`",
    Reason.DROPPED: "the object slipped out; check gripper.effort",
    Reason.LIFT_BLOCKED: "a limit stopped the lift, and the object is still held",
    Reason.GRIPPER_STUCK: f"the fingers do not move as commanded; {_DOCTOR}",
    Reason.TOO_FAR: "a joint would turn past limits.joint_move; jog the arm nearer to its view, "
    "or teach a waypoint",
    Reason.NO_PATH: "MoveIt gave no path; check that the planner node runs, and its log",
    Reason.PATH_BLOCKED: "a limit lies across the way; teach a waypoint, or widen workspace.travel",
    Reason.ARM_MOVING: "something else is moving the arm; wait for it to stop",
    Reason.STALE_JOINTS: f"the joint states are late or missing; {_DOCTOR}",
    Reason.STALE_FORCE: "the wrist force is late or missing; correct arm.wrench_topic, or set it "
    "to null for an arm that has no sensor",
    Reason.STALE_COMMANDS: f"the policy's commands are late or missing; {_DOCTOR}",
    Reason.STALE_DEPTH: f"depth images, or the grasps from them, are late or missing; {_DOCTOR}",
    Reason.BAD_COMMAND: "the policy sent numbers that are no command; check policy.weights",
    Reason.CLOCK_JUMP: "the clock jumped, or the controller was held up; check the host's load",
    Reason.TRACKING_ERROR: "the arm is not following its commands; check that its controller is "
    "active, and control.lag",
    Reason.JOINT_JUMP: "the joint states jumped; check that only one driver publishes them",
    Reason.WRIST_FORCE: "the wrist felt more than limits.wrist_force; check what it touched, and "
    "the arm's payload setting",
    Reason.PROTECTIVE_STOP: "the robot's own safety system stopped it; clear that at the pendant",
    Reason.PROGRAM_STOPPED: "the robot's program is stopped or paused; start it at the pendant",
}
