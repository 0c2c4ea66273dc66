"""A scripted policy that knows the object's true shape and velocity. Only training uses it."""

import numpy as np
from scipy.special import logit

from gaprl_core.grasps import Grasp
from gaprl_core.poses import Array, invert, log_rotation
from gaprl_core.profile import Profile
from gaprl_policy.observation import TWIST_UNITS, Action, Situation
from gaprl_sim.labels import label_region, sample_item
from gaprl_sim.simulation import Simulation

_GAIN = 5.5
"""1/s."""
_SPEED, _TURN_RATE = 0.5, 1.45
"""m/s and rad/s, relative to the object."""
_NEAREST, _FARTHEST = 0.036, 0.16
"""m behind the grasp: the two ends of the funnel that the tool comes down."""
_RECHECK = 0.25
"""s between judgements of one grasp."""


class Teacher:
    def __init__(self, profile: Profile, simulation: Simulation) -> None:
        self._profile, self._simulation = profile, simulation
        self._surface = sample_item(simulation.episode.item, np.random.default_rng(0))
        self._judged: dict[int, tuple[float, float]] = {}

    def act(self, situation: Situation) -> Action:
        row, motions = self.advise(situation)
        return {"grasp": row, "motion": motions[row]}

    def advise(self, situation: Situation) -> tuple[int, Array]:
        """The row of the grasp to go to, and the motion (N, 7) that goes to each."""
        grasps, tool = situation.grasps, situation.base_from_tool
        approaches, offsets = grasps.poses[:, :3, 2], grasps.positions - tool[:3, 3]
        turns = log_rotation(grasps.poses[:, :3, :3] @ tool[:3, :3].T)
        distances, angles = _norms(offsets), _norms(turns)
        ahead = (offsets * approaches).sum(1, keepdims=True)
        aside = _norms(across := offsets - ahead * approaches)

        # It comes close only once it is lined up, so that the fingers straddle the object.
        astray = 2 * np.maximum(aside - 0.008, 0) + 0.15 * np.maximum(angles - 0.14, 0)
        behind = np.minimum(_NEAREST + astray, _FARTHEST)
        velocity, spin = self._simulation.item_twist.reshape(2, 3)
        origin = self._simulation.base_from_item[:3, 3]
        riding = velocity + np.cross(spin, grasps.positions - origin)
        # Fingers that are out of line and already down beside the object draw back first.
        freedom = np.clip(np.maximum((ahead - 0.03) / 0.03, 1 - astray / 0.04), 0.1, 1)
        linear = riding + _closing_in(freedom * across + (ahead - behind) * approaches, _SPEED)
        angular = spin + freedom * _closing_in(turns, _TURN_RATE)
        twists = np.hstack([linear @ tool[:3, :3], angular @ tool[:3, :3]]) / TWIST_UNITS
        ready = (distances < 0.07) & (aside < 0.014) & (angles < 0.22)
        ready &= situation.target.speed_sigma < 0.025

        qualities = np.array([self._quality(grasps[row]) for row in range(len(grasps))])
        tilts = np.arccos(np.clip(-approaches[:, 2], -1, 1))
        merits = (
            0.6 * qualities + 0.5 * logit(grasps.scores) + 0.3 * (grasps.ids == situation.chosen)
        )
        merits -= 0.9 * tilts + 0.15 * angles[:, 0] + 2 * distances[:, 0]
        # An object that is held far from its middle swings out of the pads.
        merits -= 5 * _norms((grasps.positions - situation.target.position)[:, :2])[:, 0]
        return int(merits.argmax()), np.hstack([twists.clip(-1, 1), 2.0 * ready - 1])

    def _quality(self, grasp: Grasp) -> float:
        """From 0 to 1, on the true shape."""
        now = self._simulation.time
        if now - self._judged.get(grasp.id, (-np.inf, 0))[0] > _RECHECK:
            base_from_item = self._simulation.base_from_item
            pose = invert(base_from_item) @ grasp.pose
            plane = np.array([0, 0, 1, -self._profile.workspace.support]) @ base_from_item
            gripper, rotations = self._profile.gripper, pose[None, :3, :3].copy()
            label = label_region(
                pose[:3, 3], self._surface, np.empty((0, 3)), plane, gripper, rotations
            )
            self._judged[grasp.id] = now, float(label[0, 0])
        return self._judged[grasp.id][1]


def _norms(vectors: Array) -> Array:
    return np.asarray(np.linalg.norm(vectors, axis=1, keepdims=True))


def _closing_in(errors: Array, limit: float) -> Array:
    sizes = _norms(errors) + 1e-9
    return np.asarray(errors / sizes * limit * np.tanh(_GAIN * sizes / limit))
