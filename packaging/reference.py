"""Print docs/reference.md, from the nodes themselves and the launch files."""

import os
from importlib import import_module
from pathlib import Path

import rclpy
from rclpy.action import get_action_server_names_and_types_by_node
from ruamel.yaml import YAML

from gaprl_bringup import SIM_PROFILE
from gaprl_core.ros.process import CellNode
from gaprl_sim.ros.drivers import Drivers
from gaprl_sim.ros.isolation import isolated_environment
from gaprl_sim.simulation import URDF

ROOT = Path(__file__).parents[1]
STARTED = ("camera", "perception", "policy", "controller", "markers")
"""The others choose their topics as they run, or need MoveIt."""
HEAD = """# Reference

`make reference` writes this page from the nodes and the launch files.
[ros.md](ros.md#topics) says what the topics carry.

## Nodes

Every node has the parameters `profile`, the path of [a profile](profile.md), and `use_sim_time`,
and publishes `/diagnostics`. A dotted name is the profile's field that sets a topic. These are the
simulated cell's; [other drivers](robot.md#other-arms-and-grippers) change the controller's."""


def table(heads, rows):
    for row in ((), heads, ["---"] * len(heads), *rows):
        print(f"| {' | '.join(row)} |" if row else "")


def type_name(kind):
    return "/".join([*kind.__module__.split(".")[:2], kind.__name__])


def connections(node):
    fields = {
        node.resolve_topic_name(topic): f"{section}.{field}"
        for section in ("gripper", "camera", "arm")
        for field, topic in getattr(node.profile, section)
        if field.endswith("topic") and topic
    }
    ends = [("Subscribes", end.topic_name, end.msg_type) for end in node.subscriptions]
    ends += [("Publishes", end.topic_name, end.msg_type) for end in node.publishers]
    ends += [("Serves", end.service_name, end.srv_type) for end in node.services]
    ends += [("Calls", end.service_name, end.srv_type) for end in node.clients]
    ends = [(*end, type_name(kind)) for *end, kind in ends]
    actions = get_action_server_names_and_types_by_node(node, node.get_name(), "/")
    for role, name, kind in ends + [("Serves", name, kind) for name, (kind,) in actions]:
        if name != "/diagnostics" and not name.startswith(("/parameter_", f"/{node.get_name()}/")):
            name = fields.get(name) or name.removeprefix("/")
            yield role, f"`{name}`", f"`{kind}`"


def nodes():
    for path in sorted(ROOT.glob("gaprl_*/gaprl_*/**/node.py")):
        package = path.relative_to(ROOT).parts[0]
        module = import_module(".".join(path.with_suffix("").relative_to(ROOT / package).parts))
        (kind,) = (
            kind
            for name, kind in vars(module).items()
            if name.endswith("Node") and kind.__module__ == module.__name__
        )
        name = kind.__name__.removesuffix("Node").lower()
        print(f"\n### `{package} {name}`\n\n{module.__doc__}")
        if kind.parameters:
            table(("Parameter", "Meaning"), ((f"`{k}`", v) for k, v in kind.parameters.items()))
        if name in STARTED:
            table(("It", "Name", "Type"), connections(kind()))


def launch_files():
    print("\n## Launch files")
    for path in sorted(ROOT.glob("gaprl_*/launch/*.yaml")):
        print(f"\n### `{path.parents[1].name} {path.name}`")
        rows = []
        for argument in filter(None, (i.get("arg") for i in YAML().load(path)["launch"])):
            default = argument.get("default")
            shown = "Required" if default is None else default and f"`{default}`"
            rows.append((f"`{argument['name']}`", shown, argument["description"]))
        table(("Argument", "Default", "Meaning"), rows)


with isolated_environment() as environment:
    os.environ.update(environment)
    rclpy.init(args=["--ros-args", "--disable-external-lib-logs", "-p", f"profile:={SIM_PROFILE}"])
    drivers = Drivers(CellNode("drivers"), URDF)  # For the description.
    print(HEAD)
    nodes()
    launch_files()
    rclpy.shutdown()
