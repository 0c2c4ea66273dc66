"""Between the stages' messages and those of gaprl_msgs."""

import math
from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, PointStamped, Pose, Quaternion, Twist, Vector3
from std_msgs.msg import Header

from gaprl_core.grasps import GraspSet
from gaprl_core.messages import CartesianCommand, Detection, JointSample, Look, Phase, PickState
from gaprl_core.poses import Array, pose_from_quaternion, quaternion_of
from gaprl_core.prediction import Target
from gaprl_msgs import msg


def time_to_msg(seconds: float) -> Time:
    """Minus infinity, for "never", becomes ROS's zero time."""
    # The fraction apart, so that a stamp comes back as the very float that it was.
    whole, fraction = divmod(max(seconds, 0.0), 1)
    sec, nanosec = divmod(int(whole) * 10**9 + round(fraction * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def time_from_msg(time: Time) -> float:
    return float(time.sec + time.nanosec / 1e9)


def make_header(stamp: float, frame: str = "") -> Header:
    return Header(stamp=time_to_msg(stamp), frame_id=frame)


def vector_from_msg(vector: Point | Vector3) -> Array:
    return np.array([vector.x, vector.y, vector.z])


def pose_from_msg(position: Point | Vector3, rotation: Quaternion) -> Array | None:
    """(4, 4), or None if the numbers are no pose."""
    quaternion = np.array([rotation.x, rotation.y, rotation.z, rotation.w])
    if abs(np.linalg.norm(quaternion) - 1) < 0.01 and np.isfinite(vector_from_msg(position)).all():
        return pose_from_quaternion(vector_from_msg(position), quaternion)
    return None


def detection_to_msg(detection: Detection, frame: str) -> msg.GraspArray:
    return msg.GraspArray(
        header=make_header(detection.stamp, frame),
        grasps=_grasps_to_msg(detection.grasps),
        target=_target_to_msg(detection.target),
    )


def detection_from_msg(message: msg.GraspArray) -> Detection:
    return Detection(
        time_from_msg(message.header.stamp),
        _grasps_from_msg(message.grasps),
        _target_from_msg(message.target),
    )


def command_to_msg(command: CartesianCommand, frame: str, policy: str) -> msg.CartesianCommand:
    message = msg.CartesianCommand(
        header=make_header(command.stamp, frame),
        policy=policy,
        depth_stamp=time_to_msg(command.depth_stamp),
        twist=_twist_to_msg(command.twist),
        target=_target_to_msg(command.target),
        engage=bool(command.engage),
    )
    if (grasp := command.grasp) is not None:
        row = (np.array([field]) for field in (grasp.pose, grasp.width, grasp.score, grasp.id))
        message.grasp = _grasps_to_msg(GraspSet(*row))
    return message


def command_from_msg(message: msg.CartesianCommand) -> CartesianCommand:
    grasps = _grasps_from_msg(message.grasp)
    return CartesianCommand(
        stamp=time_from_msg(message.header.stamp),
        depth_stamp=time_from_msg(message.depth_stamp),
        twist=_twist_from_msg(message.twist),
        grasp=grasps[0] if grasps else None,
        target=_target_from_msg(message.target),
        engage=message.engage,
    )


def state_to_msg(state: PickState, frame: str) -> msg.PickState:
    return msg.PickState(
        header=make_header(state.stamp, frame),
        pick=state.pick,
        phase=state.phase.value,
        attempts=state.attempts,
        holding=bool(state.holding),
        reason=str(state.reason),
        target_point=[] if state.target_point is None else [Point(**_xyz(state.target_point))],
        enabled=state.enabled,
        fault=str(state.fault),
        depth_stamp=time_to_msg(state.depth_stamp),
    )


def state_from_msg(message: msg.PickState) -> PickState:
    return PickState(
        stamp=time_from_msg(message.header.stamp),
        pick=message.pick,
        phase=Phase(message.phase),
        attempts=message.attempts,
        holding=message.holding,
        reason=message.reason,
        target_point=vector_from_msg(message.target_point[0]) if message.target_point else None,
        enabled=message.enabled,
        fault=message.fault,
        depth_stamp=time_from_msg(message.depth_stamp),
    )


def look_to_msg(look: Look, frame: str, index: int, seconds: float) -> msg.Look:
    header = make_header(look.joints.stamp, frame)
    clicks = [] if look.clicked is None else [Point(**_xyz(look.clicked))]
    return msg.Look(
        header=header,
        index=index,
        arm=look.joints.arm.tolist(),
        gripper=float(look.joints.gripper),
        pick=state_to_msg(look.pick, frame),
        clicked=[PointStamped(header=header, point=point) for point in clicks],
        correction=float(look.correction),
        corrections=look.corrections,
        next_id=look.next_id,
        seconds=seconds,
    )


def look_from_msg(message: msg.Look) -> Look:
    return Look(
        JointSample(time_from_msg(message.header.stamp), np.array(message.arm), message.gripper),
        state_from_msg(message.pick),
        next((vector_from_msg(click.point) for click in message.clicked), None),
        message.correction,
        message.corrections,
        message.next_id,
    )


def _xyz(vector: Array) -> dict[str, float]:
    # The generated C code aborts the process on anything but a Python float.
    return dict(zip("xyz", map(float, vector), strict=True))


def _twist_to_msg(twist: Array) -> Twist:
    return Twist(linear=Vector3(**_xyz(twist[:3])), angular=Vector3(**_xyz(twist[3:])))


def _twist_from_msg(twist: Twist) -> Array:
    return np.concatenate([vector_from_msg(twist.linear), vector_from_msg(twist.angular)])


def _grasps_to_msg(grasps: GraspSet) -> list[msg.Grasp]:
    if not len(grasps):
        return []
    columns = grasps.positions, quaternion_of(grasps.poses), grasps.widths, grasps.scores
    return [
        msg.Grasp(
            pose=Pose(
                position=Point(x=x, y=y, z=z), orientation=Quaternion(x=qx, y=qy, z=qz, w=qw)
            ),
            width=width,
            score=score,
            id=track,
        )
        for (x, y, z, qx, qy, qz, qw, width, score), track in zip(
            np.column_stack(columns).tolist(), grasps.ids.tolist(), strict=True
        )
    ]


def _grasps_from_msg(grasps: Sequence[msg.Grasp]) -> GraspSet:
    """Grasps whose pose is no pose are left out."""
    rows = np.array([_grasp_row(grasp) for grasp in grasps]).reshape(-1, 9)
    usable = np.isfinite(rows).all(1) & (np.linalg.norm(rows[:, 3:7], axis=1) > 0.5)
    if not usable.any():
        return GraspSet.empty()
    rows, ids = rows[usable], np.array([grasp.id for grasp in grasps])[usable]
    return GraspSet(pose_from_quaternion(rows[:, :3], rows[:, 3:7]), rows[:, 7], rows[:, 8], ids)


def _grasp_row(grasp: msg.Grasp) -> tuple[float, ...]:
    p, q = grasp.pose.position, grasp.pose.orientation
    return p.x, p.y, p.z, q.x, q.y, q.z, q.w, grasp.width, grasp.score


def _target_to_msg(target: Target | None) -> list[msg.Target]:
    if target is None:
        return []
    return [
        msg.Target(
            id=int(target.id),
            position=Point(**_xyz(target.position)),
            twist=_twist_to_msg(target.twist),
            speed_sigma=float(target.speed_sigma),
            steady_for=[] if target.steady_for == math.inf else [float(target.steady_for)],
            anchor=[] if target.anchor is None else [Point(**_xyz(target.anchor))],
        )
    ]


def _target_from_msg(targets: Sequence[msg.Target]) -> Target | None:
    if not targets:
        return None
    (target,) = targets
    position, twist = vector_from_msg(target.position), _twist_from_msg(target.twist)
    steady_for = next(iter(target.steady_for), math.inf)
    anchor = next(map(vector_from_msg, target.anchor), None)
    return Target(target.id, position, twist, target.speed_sigma, steady_for, anchor)
