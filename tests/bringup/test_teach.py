import numpy as np
import pytest

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.commands.teach import taught
from gaprl_core.errors import InputError
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import JointSample
from gaprl_core.profile import load_profile
from gaprl_core.profile.editing import set_field
from gaprl_sim.simulation import URDF

PROFILE = load_profile(SIM_PROFILE)
KINEMATICS = Kinematics(URDF, PROFILE.arm)


@pytest.mark.parametrize(("start", "ending"), [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")])
def test_only_the_field_changes(tmp_path, start, ending):
    text = SIM_PROFILE.read_bytes() + b"camera: {serial: 012345678901}  # Caf\xc3\xa9.\n"
    (real := tmp_path / "real.yaml").write_bytes(start + text.replace(b"\n", ending))
    real.chmod(0o664)
    (path := tmp_path / "cell.yaml").symlink_to(real)
    rows = [[0.1, -1.5, 1.3, -1.4, -1.6, 0.0]] * 2
    set_field(path, "arm", "waypoints", rows)
    set_field(path, "workspace", "support", 0.1)
    set_field(path, "arm", "view", rows[0])
    after = load_profile(path)
    assert (after.workspace.support, list(map(list, after.arm.waypoints))) == (0.1, rows)
    comments = [line.partition(b"#")[2] for line in text.splitlines() if b"#" in line]
    assert all(comment + ending in real.read_bytes() for comment in comments)
    assert (real.stat().st_mode & 0o777, sorted(tmp_path.iterdir())) == (0o664, [path, real])


def test_a_value_that_would_spoil_the_profile_leaves_it_alone(tmp_path):
    (path := tmp_path / "cell.yaml").write_text(SIM_PROFILE.read_text())
    with pytest.raises(InputError, match=r"cell.yaml: is unchanged.* workspace is empty"):
        set_field(path, "workspace", "support", 0.9)
    assert (path.read_text(), list(tmp_path.iterdir())) == (SIM_PROFILE.read_text(), [path])


@pytest.mark.parametrize(("fingers", "tips"), [(0.7929, 0.019), (0.0, 0.019 - 0.0132)])
def test_the_support_is_at_the_fingertips(fingers, tips):
    view = np.array(PROFILE.arm.view)
    *_, height = taught("support", PROFILE, KINEMATICS, JointSample(0, view, fingers))
    assert height == pytest.approx(KINEMATICS.base_from_tool(view)[2, 3] - tips, abs=2e-4)
    with pytest.raises(InputError, match="point down"):
        taught("support", PROFILE, KINEMATICS, JointSample(0, view + np.eye(6)[3], fingers))
