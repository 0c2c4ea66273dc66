"""Measure how often the best grasp lifts a still object, in simulation."""

from dataclasses import dataclass, replace

import numpy as np

from gaprl_bringup.console import report
from gaprl_bringup.stack import Stack
from gaprl_core.camera import DepthFrame
from gaprl_core.messages import Detection, JointSample, Phase, Setpoint
from gaprl_core.prediction import Target
from gaprl_sim.bench.runner import BenchOptions, measure
from gaprl_sim.bench.summary import describe

_LOOK = 0.17
"""m from the nearest grasp. By then the whole object is in view."""


@dataclass(frozen=True)
class Options(BenchOptions):
    pass


def run(options: Options) -> None:
    report(result := measure(options, OneLook), options.json, describe(result))


class OneLook(Stack):
    """Goes blind to the best grasp once it has had a clear look, and never tries again."""

    look: Detection | None = None
    """That look, with the target taken to be still."""

    def tick(self, now: float, joints: JointSample, frame: DepthFrame | None) -> Setpoint | None:
        if self.controller.state(now).phase is Phase.RECOVER:
            self.controller.cancel(now)
        self._arm = joints.arm
        return super().tick(now, joints, frame)

    def perceive(self, frame: DepthFrame) -> Detection | None:
        if self.look is None:
            seen = super().perceive(frame)
            if seen is None or seen.target is None or not len(seen.grasps):
                return seen
            tool = self.kinematics.base_from_tool(self._arm)[:3, 3]
            if np.linalg.norm(seen.grasps.positions - tool, axis=1).min() > _LOOK:
                return seen
            still = Target(seen.target.id, seen.target.position, np.zeros(6))
            self.look = replace(seen, target=still)
        return replace(self.look, stamp=frame.stamp, grasps=self.look.grasps.take([0]))
