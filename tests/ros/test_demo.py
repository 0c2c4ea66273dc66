import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from PIL import Image

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.cli import main
from gaprl_control.reasons import Reason

STALE = (Reason.STALE_JOINTS, Reason.STALE_COMMANDS, Reason.STALE_DEPTH)


class Demo:
    """`gaprl demo` in a process group of its own, once its four nodes have joined the graph."""

    def __init__(self, *arguments):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "gaprl_bringup", "demo", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        )

    def await_nodes(self):
        while len(self._children()) < 4 or not all(map(shared_memory, self._children())):
            assert self.process.poll() is None, self.process.stderr.read()
            time.sleep(0.1)
        self.nodes = {node.cmdline()[3]: node for node in self._children()}
        self.files = set().union(*map(shared_memory, self.nodes.values()))

    def finish(self):
        """Its status and output. The nodes hold its pipes too, so they have ended as well."""
        output, errors = self.process.communicate(timeout=600)
        assert "Traceback" not in errors
        # Ports are shared with whatever other tests are running.
        assert not [path for path in self.files if path.exists() and "port" not in path.name]
        return self.process.returncode, output, errors

    def _children(self):
        return psutil.Process(self.process.pid).children()


def shared_memory(process):
    return {Path(m.path) for m in process.memory_maps() if m.path.startswith("/dev/shm/fastrtps")}


@pytest.fixture
def demo():
    demos = []

    def start(*arguments):
        demos.append(Demo(*arguments))
        demos[-1].await_nodes()
        return demos[-1]

    yield start
    for started in demos:
        with started.process:
            started.process.terminate()


def test_picks_run_through_four_nodes(demo, tmp_path):
    gif = tmp_path / "pick: #1 é.gif"
    run = demo("--json", "--gif", gif, "--episodes", 2, "--motion", "circle")
    packages = {"gaprl_sim", "gaprl_perception", "gaprl_policy", "gaprl_control"}
    assert set(run.nodes) == {f"{package}.node" for package in packages}
    for node in run.nodes.values():
        assert node.environ()["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    status, output, errors = run.finish()
    assert status == 0, errors
    summary = json.loads(output)
    assert (summary["episodes"], summary["policy"]) == (2, "ggn")
    assert summary["successes"] + sum(summary["failures"].values()) == 2
    # These would mean that a message did not get through.
    assert not set(summary["reasons"]) & {*STALE, Reason.CLOCK_JUMP, Reason.ARM_MOVING}
    assert any(result["attempts"] for result in summary["results"]), "no grasp reached the arm"
    assert Image.open(gif).n_frames > 10


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [
        (os.killpg, signal.SIGINT, 130),
        (os.kill, signal.SIGTERM, 143),
        (os.kill, signal.SIGKILL, -signal.SIGKILL),
    ],
)
def test_a_signal_leaves_nothing_behind(demo, send, number, status):
    run = demo("--episodes", 100)
    send(run.process.pid, number)
    assert run.finish()[:2] == (status, "")


def test_a_dead_node_is_named_and_the_rest_are_stopped(demo):
    run = demo("--episodes", 100)
    run.nodes["gaprl_policy.node"].kill()
    status, _, errors = run.finish()
    assert status == 1
    assert errors.splitlines()[-1] == "gaprl: the policy node was killed by signal 9"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("--episodes 0", "--episodes"),
        ("--motion hop", "--motion"),
        ("--speed nan", "--speed"),
        ("--seed -1", "--seed"),
        ("--split seen", "--split"),
        ("--objects absent", "absent"),
        ("--gif absent/pick.gif", "--gif"),
        ("--profile absent.yaml", "absent.yaml"),
        ("--profile joints.yaml", "arm.joints"),
        ("--profile weights.yaml", "absent.safetensors"),
    ],
)
def test_a_bad_option_starts_no_node(arguments, named, tmp_path, monkeypatch, capfd):
    text = SIM_PROFILE.read_text()
    (tmp_path / "joints.yaml").write_text(text.replace("elbow_joint", "elbow"))
    (tmp_path / "weights.yaml").write_text(text + "policy: {weights: absent.safetensors}\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gaprl_sim.demo.run_graph", lambda *_: pytest.fail("the nodes started"))
    assert main(["demo", *arguments.split()]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert named in line
