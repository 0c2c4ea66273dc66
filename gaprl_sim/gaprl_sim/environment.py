"""The cell as a Gymnasium environment, with the real detector and controller in the loop."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import Env, spaces

from gaprl_bringup.stack import Stack
from gaprl_core.poses import Array, invert
from gaprl_core.profile import Profile
from gaprl_policy.observation import Action, Situation, observe, shapes
from gaprl_sim.episodes import Episode
from gaprl_sim.loop import advance
from gaprl_sim.referee import SUCCESS
from gaprl_sim.reward import FAILURE, Judge
from gaprl_sim.simulation import URDF, Simulation
from gaprl_sim.teacher import Teacher

Observation = dict[str, Array]
Draw = Callable[[Profile, int], tuple[Profile, Episode]]
"""Makes a cell like the one given, and an episode in it, from an index."""

_ASSESS = 0.039
"""s between assessments, at most."""


class PickEnv(Env[Any, Any]):
    """A step is one decision of the policy.

    Searching and finishing need no decisions, so they pass inside a step, whose reward covers
    them. An episode that has ended observes no grasps.
    """

    def __init__(self, profile: Profile, draw: Draw, camera_rate: float = 30.0) -> None:
        self._profile, self._draw, self._camera_rate = profile, draw, camera_rate
        self._count = count = profile.perception.grasps
        boxes = {key: spaces.Box(-100, 100, shape) for key, shape in shapes(count).items()}
        self.observation_space = spaces.Dict({**boxes, "mask": spaces.MultiBinary(count)})
        most = np.append(profile.policy.bounds, 1).astype(np.float32)
        self.action_space = spaces.Dict(
            grasp=spaces.Discrete(count), motion=spaces.Box(-most, most)
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        profile, episode = self._draw(self._profile, int(self.np_random.integers(2**31)))
        self.simulation = simulation = Simulation(profile, episode, camera_rate=self._camera_rate)
        self._teacher, self._judge = Teacher(profile, simulation), Judge(simulation)
        self._waiting: list[Situation] = []
        self._stack = Stack(profile, URDF, self._waiting.append)
        self._stack.controller.start(simulation.time, simulation.target_point)
        while not self._waiting and simulation.outcome is None:
            advance(simulation, self._stack)
        return self._observe()

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        simulation, stack = self.simulation, self._stack
        reward, stage, assessed = 0.0, np.zeros(4, bool), simulation.time
        if self._waiting:
            situation = self._waiting.pop()
            row = min(int(action["grasp"]), len(situation.grasps) - 1)
            command = stack.policy.command(situation, Action(grasp=row, motion=action["motion"]))
            stack.controller.on_command(command)
        while not self._waiting and simulation.outcome is None:
            advance(simulation, stack)
            if simulation.time - assessed > _ASSESS or simulation.outcome or self._waiting:
                rate, now = self._judge.assess(
                    stack.kinematics.base_from_tool(simulation.joints.arm)
                )
                reward += rate * (simulation.time - assessed)
                reward += FAILURE * (simulation.outcome not in (None, SUCCESS))
                stage, assessed = stage | now, simulation.time
        observation, info = self._observe()
        return observation, reward, bool(info["outcome"]), False, info | {"stage": stage}

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        info: dict[str, Any] = {"outcome": self.simulation.outcome}
        if info["outcome"]:
            self._waiting.clear()
            blank = {k: np.zeros(shape, np.float32) for k, shape in shapes(self._count).items()}
            return blank | {"mask": np.zeros(self._count, np.int8)}, info
        row, motions = self._teacher.advise(situation := self._waiting[0])
        qualities, tool = self._teacher.qualities(situation.grasps), situation.base_from_tool
        self._judge.annotate(situation.grasps.poses[qualities >= qualities.max() / 2])
        return observe(situation, self._count), info | {
            "teacher_grasp": row,
            "teacher_motions": np.pad(motions, ((0, self._count - len(motions)), (0, 0))),
            "goal": (invert(tool) @ self._judge.goal(tool))[:3],
        }
