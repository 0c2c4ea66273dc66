from pathlib import Path

import numpy as np
import pytest

from gaprl_bringup import SIM_PROFILE
from gaprl_core.errors import InputError
from gaprl_core.profile import load_profile

TEXT = """\
arm:
  joints: [pan, lift]
  tool:
    position: [0, 0, 0.15]
  view: [0, -1.5]
calibration:
  position: [0, -0.13, -0.17]  # Tilted 30°.
  quaternion: [-0.259, 0, 0, 0.966]
workspace:
  x: [0.25, 0.9]
  y: [-0.6, 0.6]
  support: 0.08
  ceiling: 0.6
limits:
  speed: 0.5
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "cell.yaml").write_bytes(text.encode(encoding))
        return load_profile(tmp_path / "cell.yaml")

    return load


def test_the_simulated_camera_is_tilted_towards_the_fingers():
    pose = load_profile(SIM_PROFILE).calibration.pose
    np.testing.assert_allclose(pose[:3, 2], (0, 0.5, np.sqrt(0.75)), atol=1e-5)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TEXT, "utf-8-sig"),
        (TEXT, "utf-16"),
        (TEXT.replace("\n", "\r\n"), "utf-8"),
        (TEXT.replace("0.5", "5e-1").replace("0.08", '"0.08"'), "utf-8"),
        (f"---\n{TEXT}policy:\n  # rate: 10\n", "utf-8"),
    ],
)
def test_other_spellings_give_the_same_profile(load, text, encoding):
    assert load(text, encoding) == load(TEXT)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (TEXT, "# Nothing yet.", "is empty"),
        (TEXT, "some notes", "is not a profile"),
        (TEXT, f"{TEXT}---\n{TEXT}", "line 16"),
        ("  speed", "\tspeed", "line 15: has a tab"),
        ("speed: 0.5", "speed: 0.1\n  speed: 0.5", 'line 16: found duplicate key "speed"; keep'),
        ("[0.25, 0.9]", "[0.25, 0.9", "line 11: is not valid YAML"),
        ("0.5", "2027-13-45", "month"),
        ("speed", "sped", "limits has no field 'sped'; did you mean 'speed'?"),
        ("workspace", "WORKSPACE", "did you mean 'workspace'?"),
        ("  speed", "speed", "the profile has no field 'speed'; choose arm,"),
        ("speed: 0.5", "speed:0.5", "limits is 'speed:0.5'; give its fields"),
        ("  ceiling: 0.6\n", "", "workspace.ceiling is missing"),
        ("0.5", "", "limits.speed is empty"),
        ("0.5", "true", "limits has speed: true; give a number"),
        ("0.5", ".nan", "limits.speed is nan; it should be a finite number"),
        ("0.5", "0,5", "limits.speed is '0,5'; give a number such as 0.25"),
        ("0.5", "50 cm/s", "with no unit"),
        ("[0.25, 0.9]", "[0,25, 0,9]", "workspace.x is [0, 25, 0, 9]; give 2 values"),
        ("[0.25, 0.9]", "0.25, 0.9", "square brackets"),
        ("[0.25, 0.9]", "[0.9, 0.25]", "x must go from low to high"),
        ("0.5", "500", "limits.speed is 500; give at most 2 (units are metres"),
        ("0.15]", "150]", "arm.tool.position[2] is 150; give at most 1 (units are metres"),
        ("-0.13, -0.17", "-3, -4", "calibration.position[1] is -3; give at least -1"),
        ("0.08", "80", "give metres"),
        (
            "limits:",
            "  keep_out: [{x: [0, 1], y: [0, 1], z: [1, 0]}]\nlimits:",
            "keep_out[0] is empty",
        ),
        ("limits:", "  keep_out: [{x: [0, 90], y: [0, 1], z: [0, 1]}]\nlimits:", "give metres"),
        ("limits:", "  keep_out: [{x: [0, 1], y: [0, 1]}]\nlimits:", "keep_out[0].z is missing"),
        ("-1.5", "-90", "give radians"),
        ("speed: 0.5", "turn_rate: 90", "radians"),
        ("[0, -1.5]", "[0]", "one for each of its joints"),
        ("lift", "pan", "names a joint twice"),
        ("-0.259", "-30", "give a unit quaternion"),
        ("limits:", "camera: {size: [90, 25, 25]}\nlimits:", "camera.size[0] is 90"),
        ("limits:", "gripper: {palm_size: [130, 76, 110]}\nlimits:", "palm_size[0] is 130"),
        ("limits:", "gripper: {stroke: [[1, 0, 0], [0, 85, 0]]}\nlimits:", "give metres"),
        ("limits:", "gripper: {stroke: [[1, 0, 0], [0, 0.08, 13]]}\nlimits:", "give metres"),
        ("limits:", "gripper: {stroke: [[45, 0, 0], [0, 0.08, 0]]}\nlimits:", "give radians"),
        ("limits:", "gripper: {stroke: [[0, 0.08, 0], [1, 0, 0]]}\nlimits:", "closed to open"),
    ],
    ids=lambda text: text[:24],
)
def test_a_slip_is_named_in_one_line(load, tmp_path, old, new, words):
    with pytest.raises(InputError) as caught:
        load(TEXT.replace(old, new))
    message = str(caught.value)
    assert message.startswith(f"{tmp_path}/cell.yaml: ") and "\n" not in message
    assert words in message


def test_a_legacy_encoding_is_named(load):
    with pytest.raises(InputError, match="save the profile as UTF-8"):
        load(TEXT, "cp1252")


def test_weights_are_found_from_the_profiles_folder(tmp_path, monkeypatch):
    (tmp_path / "cells").mkdir()
    weights = "perception: {weights: mine/detector}\npolicy: {weights: ~/policy}\n"
    (tmp_path / "cells/cell.yaml").write_bytes((TEXT + weights).encode())
    monkeypatch.chdir(tmp_path)
    profile = load_profile(Path("cells/cell.yaml"))
    assert profile.perception.weights == tmp_path / "cells/mine/detector"
    assert profile.policy.weights == Path.home() / "policy"


def test_derived_arrays_follow_the_fields(load):
    profile = load(TEXT)
    profile.calibration.pose[:] = profile.workspace.bounds[:] = 0
    assert profile == load(TEXT) and profile.calibration.pose[2, 3] == -0.17
    assert profile.calibration.model_copy(update={"position": (0, 0, 1)}).pose[2, 3] == 1
    lower = profile.workspace.model_copy(update={"support": 0})
    assert lower.bounds.tolist() == [[0.25, -0.6, 0], [0.9, 0.6, 0.6]]
