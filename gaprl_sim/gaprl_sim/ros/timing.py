"""Times the graph on the wall clock, by playing simulated picks to it as a robot would.

No physics runs meanwhile, so the nodes have the machine to themselves, as on a real cell.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import psutil
from rclpy.action import ActionClient
from std_srvs.srv import Trigger

from gaprl_core.camera import DepthFrame
from gaprl_core.errors import GaprlError
from gaprl_core.messages import JointSample, Phase
from gaprl_core.profile import Profile
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import time_from_msg
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import CellNode
from gaprl_msgs.action import Pick
from gaprl_msgs.msg import PickState
from gaprl_sim.motions import PERIOD
from gaprl_sim.ros.drivers import Drivers
from gaprl_sim.ros.graph import STAGES, start_node
from gaprl_sim.ros.pick_call import PickCall
from gaprl_sim.ros.session import own_graph
from gaprl_sim.simulation import URDF

Take = Sequence[tuple[JointSample, DepthFrame | None]]
"""A pick's ticks, up to the end of its approach."""
_PATIENCE = 120.0
"""s for the nodes to start."""


class Timing(NamedTuple):
    latencies: list[float]
    """ms from an image's publication to the first joint command that rests on it."""
    dropped: int
    """Images on which none does."""
    jitters: list[float]
    """ms by which each control period was off."""
    cores: dict[str, float]
    megabytes: dict[str, float]


def time_graph(profile: Profile, takes: Sequence[Take]) -> Timing:
    # The arm that is played does not answer the commands, which soon differ a little.
    profile = profile.changed(limits={"tracking_error": 0.5})
    with TemporaryDirectory() as folder, own_graph() as (nodes, environment):
        (path := Path(folder) / "profile.yaml").write_text(profile.model_dump_json())
        for name, module in STAGES.items():
            nodes[name] = start_node(module, {"profile": str(path)}, environment)
        processes = {name: psutil.Process(node.pid) for name, node in nodes.items()}
        player = _Player(CellNode("gaprl_simulator", profile), processes)
        for take in takes:
            player.play(take)
        memory = {name: process.memory_info().rss / 1e6 for name, process in processes.items()}
    cores = {name: seconds / player.seconds for name, seconds in player.busy.items()}
    return Timing(player.latencies, player.dropped, player.jitters, cores, memory)


class _Player:
    def __init__(self, node: CellNode, processes: dict[str, psutil.Process]) -> None:
        self._node, self._processes, self._drivers = node, processes, Drivers(node, URDF)
        self._picks = ActionClient(node, Pick, topics.PICK)
        self._services = [node.create_client(Trigger, n) for n in (topics.RESET, topics.ENABLE)]
        self._states = Inbox(node, PickState, topics.PICK_STATE, topics.JOINTS)
        self.latencies: list[float] = []
        self.jitters: list[float] = []
        self.dropped, self.seconds, self.busy = 0, 0.0, dict.fromkeys(processes, 0.0)

    def play(self, take: Take) -> None:
        first, image = take[0][0], next(frame for _, frame in take if frame)
        blank = replace(image, depth=0 * image.depth)

        def answering() -> bool:
            state = self._states.newest
            return bool(state) and time_from_msg(state.depth_stamp) > time.time() - 0.1

        self._stand(first, blank, lambda: answering() and self._picks.server_is_ready())
        for client in self._services:
            while not (answer := self._stand(first, blank, _asked(client))).success:
                self._node.warn(answer.message)
        pick = PickCall(self._picks, Pick.Goal())
        self._stand(first, blank, lambda: pick.begun)
        self._run(take)
        pick.cancel()
        self._stand(take[-1][0], blank, lambda: pick.response)

    def _run(self, take: Take) -> None:
        self._states.take()
        before, began, sent, states = self._cpu(), time.time(), {}, []
        shift = began - take[0][0].stamp
        for joints, frame in take:
            time.sleep(max(joints.stamp + shift - time.time(), 0))
            frame = frame and replace(frame, stamp=frame.stamp + shift)
            if frame:
                sent[round(frame.stamp, 4)] = time.time()
            self._drivers.publish(replace(joints, stamp=joints.stamp + shift), frame)
            self._drivers.take_setpoint()
            states += self._states.take_with_info()
        self.seconds += time.time() - began
        for name, seconds in self._cpu().items():
            self.busy[name] += seconds - before[name]
        # The state goes out just after the joint command.
        ticks = [
            (s, info["source_timestamp"] / 1e9) for s, info in states if s.phase == Phase.APPROACH
        ]
        self.jitters += (1000 * np.abs(np.diff([when for _, when in ticks]) - PERIOD)).tolist()
        used = {round(time_from_msg(state.depth_stamp), 4): when for state, when in ticks[::-1]}
        for stamp, when in sent.items():
            if ticks and ticks[0][1] < when < ticks[-1][1] - 0.1:
                self.latencies += [1000 * (used[stamp] - when)] if stamp in used else []
                self.dropped += stamp not in used

    def _stand(self, joints: JointSample, image: DepthFrame, done: Callable[[], Any]) -> Any:
        for tick in range(round(_PATIENCE / PERIOD)):
            now = time.time()
            frame = None if tick % 4 else replace(image, stamp=now - 0.06)
            self._drivers.publish(replace(joints, stamp=now), frame)
            self._node.pause(PERIOD)
            if result := done():
                return result
        raise GaprlError(
            f"the nodes have not answered for {_PATIENCE:g} s; see their messages above"
        )

    def _cpu(self) -> dict[str, float]:
        return {name: sum(process.cpu_times()[:2]) for name, process in self._processes.items()}


def _asked(client: Any) -> Callable[[], Any]:
    """Gives the service's answer, once there is one."""
    client.wait_for_service(_PATIENCE)
    return client.call_async(Trigger.Request()).result
