"""The commands of a first day, on the UR5e profile, with the simulator for the hardware."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gaprl_bringup import SIM_PROFILE
from gaprl_core.profile import load_profile
from gaprl_sim.ros.graph import STAGES, start_node, start_stage, stop_nodes
from gaprl_sim.ros.isolation import isolated_environment, shared_memory

SIM = load_profile(SIM_PROFILE)


def filled_in(name):
    """A hardware profile, as its comments say to complete it."""
    text = SIM_PROFILE.with_name(name).read_text()
    calibration = SIM.calibration.model_dump_json(include={"position", "quaternion"})
    text = text.replace("~/.ros2/easy_handeye2/calibrations/wrist.calib", calibration)
    text = text.replace("# travel:", "travel:")
    return text.replace("  controller:", f"  place: {list(SIM.arm.place)}\n  controller:")


@pytest.mark.parametrize("camera", ["d435", "d405"])
def test_the_hardware_profiles_load_and_are_slow(camera, tmp_path):
    (path := tmp_path / "cell.yaml").write_text(filled_in(f"ur5e_2f85_{camera}.yaml"))
    assert load_profile(path).limits.speed == 0.25


@pytest.fixture
def cell(tmp_path):
    (path := tmp_path / "cell.yaml").write_text(filled_in("ur5e_2f85_d435.yaml"))
    settings = {"profile": str(path), "manual": True, "real_time": False, "motion": "static"}
    with isolated_environment() as environment:
        older, nodes = shared_memory(), {n: start_stage(n, path, environment) for n in STAGES}
        nodes["simulator"] = start_node("gaprl_sim.node", settings, environment)
        yield path, environment
        stop_nodes(nodes, older)


def test_from_the_doctor_to_a_belt(cell):
    path, environment = cell

    def start(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)

    def gaprl(*arguments):
        process = start("-m", "gaprl_bringup", *arguments, "--json")
        return json.loads(process.communicate(timeout=300)[0] or "null"), process.returncode

    def failures(*arguments):
        return {
            c["name"]: c["detail"] for c in gaprl("doctor", *arguments)[0]["checks"] if not c["ok"]
        }

    assert any(gaprl("pick")[1] == 0 for _ in range(40)), "no dry run succeeded"
    assert (failures() and failures()) == {}  # A warning from the start may still have shown.

    wrong = path.with_name("wrong.yaml")
    wrong.write_text(path.read_text().replace("support: 0.08", "support: 0.05"))
    assert "gaprl teach support" in failures("--profile", wrong)["support"]

    assert gaprl("teach", "waypoint")[1] == 0
    np.testing.assert_allclose(load_profile(path).arm.waypoints, [SIM.arm.view], atol=1e-3)

    assert gaprl("enable")[1] == 0
    example = start(Path(__file__).parents[2] / "examples/pick.py")
    assert example.communicate(timeout=300)[0].startswith("placed: ")

    belt = start("-m", "gaprl_bringup", "pick", "--continuous")
    assert belt.stdout.readline().startswith("placed: ")
    os.kill(belt.pid, signal.SIGINT)
    assert (belt.communicate(timeout=300)[0], belt.returncode) == ("", 130)

    assert gaprl("stop")[1] == 0
    assert gaprl("release")[1] == 1
