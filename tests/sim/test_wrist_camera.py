from dataclasses import replace

import numpy as np
import pytest

from gaprl_core.poses import invert, make_pose, transform
from gaprl_sim.simulation import Simulation


def first_frame(simulation):
    return next(frame for _ in range(20) if (frame := simulation.advance()))


def seen(frame, base_from_camera):
    rows, columns = np.nonzero(frame.depth)
    fx, fy, cx, cy = frame.intrinsics
    rays = np.column_stack([(columns - cx) / fx, (rows - cy) / fy, np.ones(len(rows))])
    return transform(base_from_camera, rays * frame.depth[rows, columns, None] * frame.scale)


@pytest.mark.parametrize("rate", [0, 10, 30])
def test_images_come_at_the_rate_and_60_ms_late(rig, profile, rate):
    simulation = Simulation(profile, rig().simulation.episode, 100.0, rate)
    times = [(f.stamp, simulation.time) for _ in range(132) if (f := simulation.advance())]
    assert len(times) == rate
    for index, (stamp, arrival) in enumerate(times):
        assert arrival - stamp == pytest.approx(0.06)
        assert stamp - 100 == pytest.approx(index / rate + 0.008, abs=0.0041)


def test_the_image_shows_the_support_the_object_and_the_fingers(rig, profile, kinematics):
    simulation = rig(camera_rate=30).simulation
    base_from_tool = kinematics.base_from_tool(simulation.joints.arm)
    points = seen(first_frame(simulation), base_from_tool @ profile.calibration.pose)
    assert np.median(points[:, 2]) == pytest.approx(profile.workspace.support, abs=0.0015)
    top = (np.abs(points[:, :2] - (0.55, 0)) < 0.015).all(1) & (points[:, 2] < 0.3)
    assert np.median(points[top, 2]) == pytest.approx(0.14, abs=0.0015)
    across = transform(invert(base_from_tool), points[points[:, 2] > 0.35])[:, 0]
    assert min((across < -0.04).sum(), (across > 0.04).sum()) > 100


def test_the_fingers_are_drawn_where_they_are(rig, profile, kinematics):
    block = rig(camera_rate=30)
    block.run(0.7, gap=0)
    points = seen(first_frame(block.simulation), profile.calibration.pose)
    assert np.percentile(np.abs(points[np.abs(points[:, 2]) < 0.015, 0]), 90) < 0.016


def test_a_moving_object_is_seen_where_it_was_at_the_stamp(rig, profile, kinematics):
    block = rig(start=(0.55, -0.2), belt=0.5, camera_rate=30)
    block.run(0.4)
    frame = first_frame(block.simulation)
    points = seen(frame, block.simulation.cell.pose("camera"))
    top = points[np.abs(points[:, 2] - 0.14) < 0.004, 1]
    assert np.percentile(top, (5, 95)).mean() == pytest.approx(-0.2 + 0.5 * frame.stamp, abs=0.0015)


def test_the_true_camera_is_off_its_calibration(rig, profile, kinematics):
    error = make_pose((0, 0, 0.02))
    simulation = Simulation(
        profile, replace(rig().simulation.episode, calibrated_from_camera=error)
    )
    believed = kinematics.base_from_tool(simulation.joints.arm) @ profile.calibration.pose
    heights = seen(first_frame(simulation), believed)[:, 2]
    assert np.median(heights) == pytest.approx(0.079 + 0.02 * np.cos(np.pi / 6), abs=0.001)
