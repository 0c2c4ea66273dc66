"""A scripted policy that knows the object's true shape and velocity. Only training uses it."""

import numpy as np

from gaprl_core.grasps import Grasp, GraspSet
from gaprl_core.poses import Array, invert
from gaprl_core.profile import Profile
from gaprl_policy.baselines import funnel, merits
from gaprl_policy.observation import Situation
from gaprl_sim.labels import label_region, sample_item
from gaprl_sim.simulation import Simulation

_RECHECK = 0.25
"""s between judgements of one grasp."""


class Teacher:
    def __init__(self, profile: Profile, simulation: Simulation) -> None:
        self._profile, self._simulation = profile, simulation
        self._surface = sample_item(simulation.episode.item, np.random.default_rng(0))
        self._judged: dict[int, tuple[float, float]] = {}

    def advise(self, situation: Situation) -> tuple[int, Array]:
        """The row of the grasp to go to, and the motion (N, 7) that goes to each."""
        origin, twist = self._simulation.base_from_item[:3, 3], self._simulation.item_twist
        row = (merits(situation) + 0.6 * self.qualities(situation.grasps)).argmax()
        return int(row), funnel(situation, origin, twist)

    def qualities(self, grasps: GraspSet) -> Array:
        """(N,) from 0 to 1, on the true shape."""
        return np.array([self._quality(grasps[row]) for row in range(len(grasps))])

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
