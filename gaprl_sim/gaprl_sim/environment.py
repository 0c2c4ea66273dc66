"""The cell as a Gymnasium environment, with the real detector and controller in the loop."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import Env, spaces

from gaprl_bringup.stack import Stack
from gaprl_core.poses import Array
from gaprl_core.profile import Profile
from gaprl_policy.observation import GRASPS, STATE, TRAITS, Action, Situation, observe
from gaprl_sim.episodes import Episode
from gaprl_sim.loop import advance
from gaprl_sim.referee import SUCCESS
from gaprl_sim.simulation import URDF, Simulation
from gaprl_sim.teacher import Teacher

Observation = dict[str, Array]
_SHAPES = {"poses": (GRASPS, 3, 4), "traits": (GRASPS, TRAITS), "state": (STATE,)}


class PickEnv(Env[Any, Any]):
    """A step is one decision of the policy, and a success pays 1.

    Searching and finishing need no decisions, so they pass inside a step. An episode that has
    ended observes no grasps. `episodes` makes an episode from its index.
    """

    def __init__(
        self, profile: Profile, episodes: Callable[[int], Episode], camera_rate: float = 30.0
    ) -> None:
        self._profile, self._episodes, self._camera_rate = profile, episodes, camera_rate
        boxes = {key: spaces.Box(-100, 100, shape) for key, shape in _SHAPES.items()}
        self.observation_space = spaces.Dict({"mask": spaces.MultiBinary(GRASPS), **boxes})
        self.action_space = spaces.Dict(
            grasp=spaces.Discrete(GRASPS), motion=spaces.Box(-1, 1, (7,))
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        episode = self._episodes(int(self.np_random.integers(2**31)))
        self.simulation = Simulation(self._profile, episode, camera_rate=self._camera_rate)
        self._teacher = Teacher(self._profile, self.simulation)
        self._waiting: list[Situation] = []
        self._stack = Stack(self._profile, URDF, self._waiting.append)
        self._stack.controller.start(self.simulation.time)
        self._decisions = 0
        return self._run()

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._waiting:
            situation = self._waiting.pop()
            row = min(int(action["grasp"]), len(situation.grasps) - 1)
            command = self._stack.policy.command(
                situation, Action(grasp=row, motion=action["motion"])
            )
            self._stack.controller.on_command(command)
            self._decisions += 1
        observation, info = self._run()
        return observation, float(info["outcome"] == SUCCESS), bool(info["outcome"]), False, info

    def _run(self) -> tuple[Observation, dict[str, Any]]:
        """On to the next decision, or to the end."""
        while not self._waiting and self.simulation.outcome is None:
            advance(self.simulation, self._stack)
        info: dict[str, Any] = {"outcome": self.simulation.outcome, "decisions": self._decisions}
        if info["outcome"]:
            blank = {key: np.zeros(shape, np.float32) for key, shape in _SHAPES.items()}
            return {**blank, "mask": np.zeros(GRASPS, np.int8)}, info
        row, motions = self._teacher.advise(situation := self._waiting[0])
        motions = np.pad(motions, ((0, GRASPS - len(motions)), (0, 0))).astype(np.float32)
        return observe(situation), info | {"teacher_grasp": row, "teacher_motions": motions}
