"""A grasp is where the pads' centre goes, however the gripper is mounted."""

import numpy as np
import pytest

from gaprl_control.controller import Controller
from gaprl_core.errors import InputError
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import Phase

X_APPROACH = """<link name="ee"/><joint name="ee" type="fixed"><parent link="tool0"/>
<child link="ee"/><origin rpy="0 -1.5707963 0"/></joint></robot>"""


@pytest.mark.parametrize(
    ("arm", "length"),
    [
        ({}, 0.1547),
        ({"tool": {"position": (0, 0, 0.2047), "quaternion": (0, 0, 1, 0)}}, 0.2047),
        (
            {
                "flange_frame": "ee",
                "tool": {"position": (0.1547, 0, 0), "quaternion": (0.7071, 0, 0.7071, 0)},
            },
            0.1547,
        ),
    ],
    ids=["usual", "longer fingers", "a flange whose x approaches"],
)
def test_the_pads_straddle_the_object_from_above(profile, urdf, make_cell, arm, length):
    mounted = profile.changed(arm=arm)
    cell = make_cell(mounted, Kinematics(urdf.replace("</robot>", X_APPROACH), mounted.arm))
    cell.place((0.6, 0, 0.12))
    cell.start()
    assert cell.run(6, until=Phase.RETRACT).holding
    bare = Kinematics(urdf, profile.changed(arm={"tool": {"position": (0, 0, 0)}}).arm)
    flange = bare.base_from_tool(cell.arm)
    np.testing.assert_allclose(flange[:3, 2], (0, 0, -1), atol=0.01)
    np.testing.assert_allclose(flange[:3, 3], (0.6, 0, 0.12 + length), atol=0.012)


def test_a_workspace_in_the_pendants_frame_is_refused(profile, kinematics):
    with pytest.raises(InputError, match=r"arm\.base_frame"):
        Controller(profile.changed(workspace={"x": (-0.9, -0.25)}), kinematics)
