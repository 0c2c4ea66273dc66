"""Publishes a bag's robot description and fixed transforms, which a start offset would skip."""

from collections.abc import Mapping
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from rclpy.serialization import deserialize_message

from gaprl_bringup.bags.reader import Bag, bag_files
from gaprl_core.errors import InputError
from gaprl_core.ros import topics
from gaprl_core.ros.process import CellNode, run_node


class StaticsNode(CellNode):
    parameters: Mapping[str, str] = {"bag": "The folder of a recording"}

    def __init__(self) -> None:
        super().__init__("gaprl_statics")
        path, description = Path(str(self.option("bag"))), self.profile.arm.description_topic
        if not (path.exists() and (files := bag_files(path))):
            raise InputError(f"bag: {path} is no bag; give the folder of a recording")
        with ExitStack() as cleanup:
            bag = Bag(files, cleanup)
            if description not in bag.topics:
                raise InputError(f"{path}: has no {description}; use `gaprl replay` on it instead")
            for topic in {description, topics.TF_STATIC} & set(bag.topics):
                package, _, name = bag.topics[topic].split("/")
                kind = getattr(import_module(f"{package}.msg"), name)
                publisher = self.publisher(kind, topic, topics.ALL_LATCHED)
                for _, data in bag.raw([topic]):
                    publisher.publish(deserialize_message(data, kind))


def main() -> None:
    run_node(StaticsNode)


if __name__ == "__main__":
    main()
