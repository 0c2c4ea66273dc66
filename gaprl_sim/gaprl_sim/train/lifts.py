"""Tries the detector's grasps on still objects in full physics, to calibrate its scores."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gaprl_bringup.stack import Stack
from gaprl_core.messages import Detection, Phase
from gaprl_core.poses import Array
from gaprl_core.profile import Profile
from gaprl_perception.log.calibration import IDENTITY, features
from gaprl_sim.bench.detect import OneLook
from gaprl_sim.episodes import Episode, Scenario
from gaprl_sim.item import Item
from gaprl_sim.loop import advance
from gaprl_sim.referee import SUCCESS
from gaprl_sim.simulation import URDF, Simulation

EACH = 5
"""Grasps tried on an object."""
_PATIENCE = 4.0
"""s for a look, and for a lift."""
_DOWN = np.array([0.0, 0.0, -1.0])


def lifts(profile: Profile, scans: Sequence[Item], indices: range) -> Array:
    """A row for each lift tried: its calibration features, then 1 if it succeeded.

    The profile's detector must be uncalibrated, so that its scores are qualities.
    """
    profile = profile.changed(policy={"name": "predictive"})
    rows = [row for index in indices for row in _lifts(profile, scans, index)]
    return np.array(rows, float).reshape(-1, len(IDENTITY) + 1)


def _lifts(profile: Profile, scans: Sequence[Item], index: int) -> Iterator[Array]:
    rng = np.random.default_rng(index)
    episode = Scenario(motion="static", training=True).episode(index)
    if scans and rng.random() < 0.2:
        episode = replace(episode, item=scans[int(rng.integers(len(scans)))])
    simulation, stack = Simulation(profile, episode), OneLook(profile, URDF)
    stack.controller.start(simulation.time)
    while stack.look is None and simulation.outcome is None and simulation.time < _PATIENCE:
        advance(simulation, stack)
    if (look := stack.look) is None:
        return
    there = profile.changed(arm={"view": simulation.joints.arm.tolist()})
    rows = features(look.grasps, _DOWN, profile.gripper.opening)
    for row in rng.permutation(len(rows))[:EACH]:
        held = _lift(there, episode, replace(look, grasps=look.grasps.take([row])))
        yield np.append(rows[row], held)


def _lift(profile: Profile, episode: Episode, look: Detection) -> bool:
    simulation, stack = Simulation(profile, episode, camera_rate=0), Stack(profile, URDF)
    stack.controller.start(simulation.time)
    while simulation.outcome is None and simulation.time < _PATIENCE:
        stack.policy.on_detection(replace(look, stamp=simulation.time))
        advance(simulation, stack)
        if stack.controller.state(simulation.time).phase is Phase.RECOVER:
            break
    return simulation.outcome == SUCCESS
