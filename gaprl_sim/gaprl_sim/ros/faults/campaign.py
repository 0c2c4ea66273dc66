"""Injects faults into picks on the running graph, whose simulator is this process."""

import signal
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import numpy as np
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from gaprl_core.errors import GaprlError
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import Phase
from gaprl_core.profile import load_profile
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import time_to_msg
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import CellNode
from gaprl_msgs.msg import CartesianCommand, GraspArray, PickState
from gaprl_sim.episodes import Scenario
from gaprl_sim.motions import PERIOD
from gaprl_sim.ros.faults.damage import Damage
from gaprl_sim.ros.faults.monitor import Monitor
from gaprl_sim.ros.faults.plan import NODES, SOURCES, Injection
from gaprl_sim.ros.graph import Process, start_stage
from gaprl_sim.ros.pick_call import PickCall
from gaprl_sim.ros.rig import Rig
from gaprl_sim.ros.session import own_graph
from gaprl_sim.ros.wall_clock import WallClock
from gaprl_sim.simulation import URDF

_LASTS = 0.8
"""s for which a fault lasts. It is longer than every timeout."""
_SETTLES = 3.0
"""s allowed for the arm to come to rest."""
_HELD = 0.005
"""rad by which a load may pull the arm from its last setpoint."""
_TRIES = 8
"""Picks in which to reach an injection's phase."""
_RELAYED = {
    "perception": ("grasps", GraspArray, topics.GRASPS),
    "policy": ("commands", CartesianCommand, topics.COMMAND),
}
"""These nodes' outputs pass through here, so that they can be spoilt."""


def run_campaign(
    profile: Path, scenario: Scenario, injections: list[Injection], seed: int
) -> Generator[dict[str, Any], None, None]:
    """Yield a record of each injection. Closing the generator stops the nodes."""
    with own_graph() as (nodes, environment):

        def start(name: str) -> None:
            topic = _RELAYED[name][2] if name in _RELAYED else topics.CLOCK
            nodes[name] = start_stage(name, profile, environment, f"{topic}:={topic}_raw")

        campaign = Campaign(CellNode("gaprl_simulator", load_profile(profile)), nodes, start)
        for index, injection in enumerate(injections):
            yield campaign.inject(injection, scenario, np.random.default_rng([seed, index]))


class _Clock(WallClock):
    """The controller has a topic of its own for the time, which is silent while it is frozen.

    On waking it then finds the present, as on a real clock, and no backlog to live through.
    """

    def __init__(self, node: CellNode, relay: Callable[[], None]) -> None:
        super().__init__(node, patience=30)
        self._relay, self._own = relay, node.publisher(Clock, f"{topics.CLOCK}_raw")
        self.frozen = False

    def _publish_time(self) -> None:
        super()._publish_time()
        if not self.frozen:
            self._own.publish(Clock(clock=time_to_msg(self.time)))

    def set_time(self, time: float) -> None:
        self._relay()
        super().set_time(time)


class Campaign:
    def __init__(
        self, node: CellNode, nodes: dict[str, Process], start: Callable[[str], None]
    ) -> None:
        self._profile, self._nodes, self._start = node.profile, nodes, start
        self._kinematics = Kinematics(URDF, node.profile.arm)
        self._relays = [
            (source, Inbox(node, kind, f"{topic}_raw", topics.NEWEST), node.publisher(kind, topic))
            for source, kind, topic in _RELAYED.values()
        ]
        self._states = Inbox(node, PickState, topics.PICK_STATE, topics.SERIES)
        self._stop = node.create_client(Trigger, topics.STOP)
        self._damage: Damage | None = None
        self._monitor: Monitor | None = None
        self._phase, self._timed = Phase.IDLE, True
        self._episodes = self._commands = 0
        self._clock = _Clock(node, self._relay)
        self._rig = Rig(node, self._clock)
        self._rig.drivers.tamper = self._tamper
        for name in NODES:
            start(name)
        self._rig.await_nodes()

    def inject(
        self, injection: Injection, scenario: Scenario, rng: np.random.Generator
    ) -> dict[str, Any]:
        rig = self._rig
        pick, monitor = self._reach(injection.phase, scenario, rng)
        start, speed = monitor.travelled, monitor.speed
        undo = self._begin(injection, pick, monitor, rng)
        self._clock.frozen = injection.part == "controller"
        self._run(0.1)
        held = rig.drivers.take_setpoint().arm
        self._run(_LASTS - 0.1)
        if self._clock.frozen and np.abs(rig.simulation.joints.arm - held).max() > _HELD:
            monitor.violations.add("not_held")
        self._clock.frozen = False
        undo()
        self._run(0.1)
        stopped = monitor.braked is not None or injection.fault == "controller killed"
        if injection.fault != "controller killed":
            if not pick.response:
                pick.cancel()
            self._run(_SETTLES, lambda: bool(pick.response) and monitor.still)
            if not pick.response:
                monitor.violations.add("not_stopped")
                rig.end(pick, let_finish=False)
        reason = pick.response.result.reason if stopped and pick.response else None
        braked = monitor.braked if stopped else None
        self._monitor, self._timed = None, True
        self._recover(injection)
        return {
            "fault": injection.fault,
            "phase": injection.phase,
            "violations": sorted(monitor.violations),
            "slipped": monitor.slipped,
            "reason": reason,
            "speed": speed,
            "peak_speed": monitor.peak_speed,
            "peak_acceleration": monitor.peak_acceleration,
            "stopping_distance": monitor.travelled - start if stopped else None,
            "braking_distance": braked and monitor.travelled - braked[0],
            "braking_speed": braked and braked[1],
            "braking_delay": braked[2] if braked and braked[2] > 0 else None,
        }

    def _reach(
        self, phase: Phase, scenario: Scenario, rng: np.random.Generator
    ) -> tuple[PickCall, Monitor]:
        """A pick that is a moment into `phase`."""
        rig = self._rig
        for _ in range(_TRIES):
            rig.enable()
            simulation = rig.lay_out(scenario.episode(self._episodes))
            self._episodes += 1
            self._states.take()
            self._phase = Phase.IDLE
            monitor = self._monitor = Monitor(self._profile, self._kinematics, simulation)
            self._commands = rig.drivers.arm.commands
            pick = rig.pick(place=True)
            if phase is Phase.RECOVER and self._await(Phase.GRASP, pick):
                simulation.cell.item.qpos[1] += 0.3  # The fingers close on nothing.
            if phase is Phase.STOPPING and self._await(Phase.APPROACH, pick):
                self._run(0.3)
                pick.cancel()
            if self._await(phase, pick):
                long = phase in (Phase.APPROACH, Phase.RETRACT, Phase.PLACE, Phase.RETURN)
                self._run(rng.uniform(0, 0.4 if long else 0.03))
                if self._phase is phase:
                    return pick, monitor
            rig.end(pick, let_finish=False)
        raise GaprlError(f"no pick of {_TRIES} reached {phase}; check the profile's arm.place")

    def _await(self, phase: Phase, pick: PickCall) -> bool:
        self._run(12.0, lambda: self._phase is phase or bool(pick.response))
        return self._phase is phase

    def _begin(
        self, injection: Injection, pick: PickCall, monitor: Monitor, rng: np.random.Generator
    ) -> Callable[[], object]:
        """Returns what ends the fault."""
        part, kind, _ = injection
        drivers = self._rig.drivers
        self._timed = part not in ("controller", "clock")
        monitor.abrupt = not self._timed or (part == "robot" and kind != "slowed")
        if part in NODES:
            self._nodes[part].send_signal(signal.SIGKILL if kind == "killed" else signal.SIGSTOP)
            return lambda: self._nodes[part].send_signal(signal.SIGCONT)
        if part in SOURCES:
            self._damage = Damage(part, kind, rng, lambda: self._clock.time)
            return lambda: setattr(self, "_damage", None)
        if kind == "slowed":
            drivers.scaling = 0.1
            return lambda: setattr(drivers, "scaling", 1.0)
        if part == "robot":
            drivers.halt(protective=kind == "protective_stop")
            return drivers.resume
        if part == "clock":
            self._rig.simulation.start_time += rng.choice([-500, 500]) * PERIOD
        elif kind == "cancel":
            pick.cancel()
        else:
            self._stop.call_async(Trigger.Request())
        return lambda: None

    def _recover(self, injection: Injection) -> None:
        for name, process in list(self._nodes.items()):
            if injection.fault == f"{name} killed":
                process.wait()
                self._start(name)
                self._rig.await_nodes()
            elif process.poll() is not None:
                raise GaprlError(f"the {name} node died of: {injection.fault} in {injection.phase}")

    def _run(self, seconds: float, done: Callable[[], bool] = lambda: False) -> None:
        assert self._monitor is not None
        for _ in range(round(seconds / PERIOD)):
            if done():
                return
            self._rig.advance()
            for state in self._states.take():
                self._phase = Phase(state.phase)
                # Until it streams, a pick is only waiting for its inputs.
                if self._rig.drivers.arm.commands > self._commands + 1:
                    self._monitor.on_state(state, self._timed)
            self._monitor.watch()

    def _relay(self) -> None:
        for source, inbox, publisher in self._relays:
            for message in inbox.take():
                for each in self._tamper(source, message):
                    publisher.publish(each)

    def _tamper(self, source: str, message: Any) -> list[Any]:
        messages = self._damage(source, message) if self._damage else [message]
        if self._monitor:
            for each in messages:
                self._monitor.on_sent(source, each, self._clock.time + PERIOD)
        return messages
