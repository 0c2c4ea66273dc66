"""Tries the detector's grasps on still objects in full physics, to calibrate its scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaprl_bringup.stack import Stack
from gaprl_core.camera import DepthFrame
from gaprl_core.grasps import GraspSet
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import Detection, Phase
from gaprl_core.poses import Array
from gaprl_core.prediction import Target
from gaprl_core.profile import Profile
from gaprl_perception.explorer import survey
from gaprl_perception.foreground import foreground
from gaprl_perception.hand_eye import HandEye
from gaprl_perception.log.calibration import features
from gaprl_perception.log.detector import LEAST_SCORE, Detector
from gaprl_sim.episodes import Episode
from gaprl_sim.item import Item
from gaprl_sim.loop import advance
from gaprl_sim.motions import Motion
from gaprl_sim.referee import SUCCESS
from gaprl_sim.simulation import URDF, Simulation
from gaprl_sim.teacher import Teacher
from gaprl_sim.train.run import training_episode

_IN_VIEW = ((0.58, -0.06, 0), (0.63, 0.06, 2 * np.pi))
"""Bounds on x and y in m, and yaw, within which the camera sees all of an object."""
_PATIENCE = 4.5
"""s. A grasp that is not reached by then says nothing about holding."""


def lifts(profile: Profile, scans: Sequence[Item], indices: range) -> Array:
    """A row (N, 6) for each lift tried: its calibration features, then 1 if it succeeded."""
    detector, rows = Detector(profile.perception.weights, profile.gripper), []
    for index in indices:
        rng = np.random.default_rng(index)
        episode = training_episode(scans, index)
        place = np.tile(rng.uniform(*_IN_VIEW), (len(episode.motion.path), 1))
        episode = replace(episode, motion=Motion("static", place))
        if (drawn := _draw(profile, episode, detector, rng)) is None:
            continue
        if (held := _lift(profile, episode, drawn[0])) is not None:
            rows.append([*drawn[1], held])
    return np.array(rows, float).reshape(-1, 6)


def _draw(
    profile: Profile, episode: Episode, detector: Detector, rng: np.random.Generator
) -> tuple[GraspSet, Array] | None:
    """A grasp that clears the first image, as likely to score badly as well, and its features."""
    simulation = Simulation(profile, episode)
    frame: DepthFrame | None = None
    while frame is None:
        frame = simulation.advance()
    base_from_tool = Kinematics(URDF, profile.arm).base_from_tool(simulation.joints.arm)
    (hand_eye := HandEye(profile)).update(frame, profile.gripper.opening)
    base_from_camera = base_from_tool @ hand_eye.tool_from_camera
    scene = foreground(frame, base_from_camera, base_from_tool, profile.gripper.opening, profile)
    if not len(scene.points):
        return None
    proposals = detector.propose(scene.points, survey(scene.points), scene.eye, scene.plane)
    regions = np.repeat(np.arange(len(proposals.centres)), 12)
    logits = proposals.outputs[regions, 0]
    orientations = (logits + rng.gumbel(size=logits.shape)).argmax(1)
    grasps = detector.fit(proposals.grasps(regions, orientations), scene.points, scene.plane)
    if not len(grasps := grasps.take(grasps.scores >= LEAST_SCORE)):
        return None
    grasp = grasps.take([np.abs(grasps.scores - rng.random() ** 0.7).argmin()])
    return grasp, features(grasp, proposals.axes[:, 2], profile.gripper.opening)[0]


def _lift(profile: Profile, episode: Episode, grasp: GraspSet) -> bool | None:
    simulation = Simulation(profile, episode, camera_rate=0)
    stack = Stack(profile, URDF, Teacher(profile, simulation).act)
    still = Target(0, grasp.positions[0], np.zeros(6))
    stack.controller.start(simulation.time)
    while simulation.outcome is None and simulation.time < _PATIENCE:
        stack.policy.on_detection(Detection(simulation.time, grasp, still))
        advance(simulation, stack)
        if stack.controller.state(simulation.time).phase is Phase.RECOVER:
            return False if simulation.referee.attempts else None
    return None if simulation.outcome is None else simulation.outcome == SUCCESS
