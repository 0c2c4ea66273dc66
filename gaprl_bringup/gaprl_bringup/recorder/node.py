"""The recorder node. It leaves out the drivers' commands, so that playing a bag moves nothing."""

import time
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from rclpy.qos import DurabilityPolicy, QoSProfile
from ruamel.yaml import YAML

from gaprl_bringup.bags.writer import BagWriter
from gaprl_core.ros import topics
from gaprl_core.ros.camera_source import reliability_of
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import CellNode, run_node

_QUEUE = 300
"""Messages of each topic that wait while the disk is busy."""


class RecorderNode(CellNode):
    parameters: Mapping[str, str] = {"bag": "A new folder. Unset, it is named for the time"}

    def __init__(self) -> None:
        super().__init__("gaprl_recorder")
        name = self.option("bag") or time.strftime("gaprl_%Y-%m-%d_%H-%M-%S")
        self._bag = BagWriter(Path(str(name)).expanduser().absolute())
        # For replay.launch.yaml, whose nodes take a file.
        YAML(typ="safe").dump(self.profile.model_dump(mode="json"), self._bag.path / "profile.yaml")
        arm, camera = self.profile.arm, self.profile.camera
        # Each after what it is made from.
        wanted = [arm.description_topic, topics.NOTES, topics.TF_STATIC, "/tf", camera.info_topic]
        wanted += [self.profile.gripper.states_topic, arm.states_topic, topics.PICK_STATE]
        wanted += [camera.cloud_topic or camera.depth_topic, topics.GRASPS, topics.LOOKS]
        wanted += [topics.COMMAND, topics.DIAGNOSTICS, *filter(None, [arm.wrench_topic])]
        self._topics = list(dict.fromkeys(map(self.resolve_topic_name, wanted)))
        self._inboxes: dict[str, tuple[Inbox, str, bool]] = {}
        self.every(0.1, self._subscribe)
        self.every(0.02, self._drain)

    def run(self) -> None:
        self.get_logger().info(f"recording to {self._bag.path}")
        with self._bag:
            try:
                super().run()
            except KeyboardInterrupt:
                self._drain()

    def _subscribe(self) -> None:
        """To each topic as it appears, with what its publishers offer."""
        for topic in (topic for topic in self._topics if topic not in self._inboxes):
            offers = self.get_publishers_info_by_topic(topic)
            if offers and (kind := offers[0].topic_type) in self._bag.types.fielddefs:
                package, _, name = kind.split("/")
                qos = QoSProfile(depth=_QUEUE, reliability=reliability_of(self, topic))
                lasting = DurabilityPolicy.TRANSIENT_LOCAL
                if latched := all(offer.qos_profile.durability == lasting for offer in offers):
                    qos.durability = lasting
                message = getattr(import_module(f"{package}.msg"), name)
                self._inboxes[topic] = Inbox(self, message, topic, qos, raw=True), kind, latched

    def _drain(self) -> None:
        if not (now := self.now()):
            return  # Simulated time has not begun.
        # Taken last to first, so that no message is written before its cause.
        order = [topic for topic in self._topics if topic in self._inboxes]
        batches = {topic: self._inboxes[topic][0].take() for topic in reversed(order)}
        for topic in order:
            _, kind, latched = self._inboxes[topic]
            for data in batches[topic]:
                self._bag.write_raw(topic, kind, now, data, latched)
            self.health.counts["messages"] += len(batches[topic])


def main() -> None:
    run_node(RecorderNode)


if __name__ == "__main__":
    main()
