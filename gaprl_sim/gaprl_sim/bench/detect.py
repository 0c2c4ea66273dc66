"""Measure how often the best grasp in one image lifts a still object, in simulation."""

from dataclasses import dataclass, replace

import numpy as np

from gaprl_bringup.stack import Stack
from gaprl_core.camera import DepthFrame
from gaprl_core.messages import Detection, JointSample, Phase, Setpoint
from gaprl_core.prediction import Target
from gaprl_sim.bench.runner import BenchOptions, measure


@dataclass(frozen=True)
class Options(BenchOptions):
    pass


def run(options: Options) -> None:
    measure(options, OneLook)


class OneLook(Stack):
    """Takes the best grasp of the first image that has any, and cancels rather than try again."""

    _first: Detection | None = None

    def tick(self, now: float, joints: JointSample, frame: DepthFrame | None) -> Setpoint | None:
        if self.controller.state(now).phase is Phase.RECOVER:
            self.controller.cancel(now)
        return super().tick(now, joints, frame)

    def perceive(self, frame: DepthFrame) -> Detection | None:
        if self._first is None:
            seen = super().perceive(frame)
            if seen is None or seen.target is None or not len(seen.grasps):
                return seen
            still = Target(seen.target.id, seen.target.position, np.zeros(6))
            self._first = Detection(seen.stamp, seen.grasps.take([0]), still)
        return replace(self._first, stamp=frame.stamp)
