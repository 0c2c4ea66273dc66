"""The simulator node: it stands in for the drivers, asks for picks and scores them."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from itertools import count
from statistics import median
from time import monotonic
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gaprl_bringup.console import report, results_only
from gaprl_control.reasons import SUCCESSES
from gaprl_core.errors import InputError
from gaprl_core.messages import Phase
from gaprl_core.ros.conversions import detection_from_msg, time_from_msg
from gaprl_core.ros.process import CellNode, make_room_for_images, run_node
from gaprl_sim.bench.summary import Result
from gaprl_sim.movie import Movie
from gaprl_sim.referee import SUCCESS
from gaprl_sim.ros.lockstep import Lockstep
from gaprl_sim.ros.rig import Rig
from gaprl_sim.ros.settings import Settings
from gaprl_sim.ros.wall_clock import WallClock

_DISCOVERY = 1.0
"""s in which a real driver in the same domain would be found."""


class SimulatorNode(CellNode):
    parameters: Mapping[str, str] = {"manual": "Only stand in for the hardware"} | {
        field.name: f"As `gaprl demo --{field.name.replace('_', '-')}`"
        for field in fields(Settings)
    }

    def __init__(self) -> None:
        super().__init__("gaprl_simulator")
        self._manual = str(self.option("manual")).lower() == "true"
        self._settings = settings = self._read_settings()
        self._scenario = settings.scenario()
        settings.check_against(self.profile)
        self.pause(_DISCOVERY)
        clock = WallClock if settings.real_time else Lockstep
        self.note(settings=asdict(settings))
        self._rig = Rig(self, clock(self, settings.patience))

    def run(self) -> None:
        """Prints a line of JSON for each episode, and returns after the last."""
        if not (self._manual and self._settings.real_time):
            self._rig.await_nodes()
        if self._manual:
            return self._serve()
        with results_only():
            for index in range(self._settings.episodes):
                report(self._run_episode(index), as_json=True, text="")

    def _read_settings(self) -> Settings:
        values = {field.name: self.option(field.name) for field in fields(Settings)}
        given = {name: str(value) for name, value in values.items() if value is not None}
        try:
            return TypeAdapter(Settings).validate_python({"real_time": self._manual} | given)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{fault['loc'][0]} is {fault['input']!r}; {fault['msg']}") from error

    def _serve(self) -> None:
        """Only stand in for the hardware. A new object comes when the last is taken or gone."""
        rig, arm = self._rig, None
        for index in count(self._settings.skip):
            simulation, held = rig.lay_out(self._scenario.episode(index), arm), False
            while True:
                rig.advance()
                state = rig.steps.controller.message
                held |= bool(state and state.holding)
                busy = state and (state.holding or state.phase not in (Phase.IDLE, Phase.SEARCH))
                gone = simulation.outcome and simulation.episode.motion.name != "static"
                if (held or gone) and not busy:
                    break
            arm = rig.drivers.take_setpoint().arm

    def _run_episode(self, index: int) -> dict[str, Any]:
        rig, steps, gif = self._rig, self._rig.steps, self._settings.gif
        rig.enable()
        simulation = rig.lay_out(self._scenario.episode(self._settings.skip + index))
        movie = Movie(simulation) if gif and index == 0 else None
        pick, ages = rig.pick(self._settings.place), []
        began = monotonic(), simulation.time
        while simulation.outcome is None:
            if (frame := rig.advance()) is not None:
                command = steps.policy.message
                ages.append(
                    time_from_msg(command.header.stamp) - time_from_msg(command.depth_stamp)
                )
                if simulation.episode.others:
                    simulation.switches.watch(detection_from_msg(steps.perception.message))
            if movie:
                grasps = detection_from_msg(steps.perception.message).grasps
                movie.record(frame, steps.controller.message.phase, grasps)
            if pick.response and pick.response.result.reason not in SUCCESSES:
                simulation.give_up(pick.response.result.reason)
        pace = (simulation.time - began[1]) / (monotonic() - began[0])
        if movie and gif:
            movie.save(gif)
        self.note(pick=steps.controller.message.pick, verdict=simulation.outcome)
        # The referee has decided, so nothing after this is scored.
        rig.end(pick, let_finish=simulation.outcome == SUCCESS)
        return {
            "result": asdict(Result.of(simulation)),
            "reason": pick.response.result.reason,
            "pace": pace,
            "latency": median(ages) if ages else None,
            "policy": steps.policy.message.policy,
        }


def main() -> None:
    make_room_for_images()
    run_node(SimulatorNode)


if __name__ == "__main__":
    main()
