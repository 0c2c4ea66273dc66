import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaprl_bringup import SIM_PROFILE
from gaprl_core.errors import InputError
from gaprl_core.poses import exp_rotation, make_pose, quaternion_of
from gaprl_core.profile import load_profile

SAVED = """\
parameters:
  name: wrist
  calibration_type: eye_in_hand
  robot_base_frame: base_link
  robot_effector_frame: tool0
  tracking_base_frame: camera_link
  tracking_marker_frame: marker
  freehand_robot_movement: true
transform:
  translation: {x: 0.01, y: 0.1, z: 0.02}
  rotation: {x: 0.0, y: 0.0, z: 0.0, w: 1.0}
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cell")
    head, rest = SIM_PROFILE.read_text().split("\ncalibration:")
    (folder / "cell.yaml").write_text(
        f"{head}\ncalibration: wrist.calib\n{rest[rest.index('workspace:') :]}"
    )

    def load(saved):
        (folder / "wrist.calib").write_bytes(saved.encode())
        return load_profile(folder / "cell.yaml")

    return load


def test_a_camera_link_looks_along_its_x_axis(load):
    profile = load(SAVED)
    flange_from_camera = profile.arm.tool.pose @ profile.calibration.pose
    right, down, ahead, origin = flange_from_camera[:3].T
    np.testing.assert_allclose([right, down, ahead], [[0, -1, 0], [0, 0, -1], [1, 0, 0]], atol=1e-9)
    assert origin == pytest.approx([0.01, 0.1, 0.02])
    assert profile.calibration.frame == "camera_depth_optical_frame"
    assert profile.changed(limits={"speed": 0.1}).calibration == profile.calibration


@given(st.tuples(*[st.floats(-3, 3)] * 3))
def test_an_optical_frame_stays_where_it_was_saved_whatever_the_tool(load, turn):
    pose = make_pose((0.01, 0.1, 0.02), exp_rotation(turn))
    x, y, z, w = quaternion_of(pose)
    saved = SAVED.replace("x: 0.0, y: 0.0, z: 0.0, w: 1.0", f"w: {w}, x: {x}, y: {y}, z: {z}")
    profile = load(saved.replace("camera_link", "camera_color_optical_frame"))
    np.testing.assert_allclose(profile.arm.tool.pose @ profile.calibration.pose, pose, atol=1e-9)
    assert profile.calibration.frame == "camera_color_optical_frame"


def test_a_file_saved_on_windows_is_the_same(load):
    assert load("\ufeff" + SAVED.replace("\n", "\r\n")) == load(SAVED)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("eye_in_hand", "eye_on_base", "is eye_on_base; calibrate the wrist camera"),
        ("tool0", "wrist_3_link", "is relative to 'wrist_3_link'"),
        ("camera_link", "camera_color_frame", "whose axes are unknown"),
        ("x: 0.01, y: 0.1, z: 0.02", "x: 0, y: 0, z: 0", "holds no solved transform"),
        ("w: 1.0", "w: 0.0", "holds no solved transform"),
        ("y: 0.1", "y: .nan", "transform.translation.y is nan"),
        ("y: 0.1", "y: 100", "units are metres"),
        ("transform:", "transformation:", "transform is missing"),
        (SAVED, "", "is empty"),
    ],
    ids=lambda text: text[:20],
)
def test_a_calibration_that_would_misplace_the_camera_is_refused(load, old, new, words):
    with pytest.raises(InputError, match=words):
        load(SAVED.replace(old, new))
