import numpy as np
import pytest

from gaprl_bringup import SIM_PROFILE
from gaprl_core.camera import DepthFrame
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import JointSample
from gaprl_core.poses import exp_rotation, invert, make_pose
from gaprl_core.profile import load_profile
from gaprl_perception.stage import PerceptionStage
from gaprl_sim import sensor
from gaprl_sim.render import Canvas
from gaprl_sim.simulation import URDF
from gaprl_sim.solids import box, hull_mesh

PROFILE = load_profile(SIM_PROFILE)
TABLE = hull_mesh([box((3, 3, 0.1)) - np.array([0, 0, 0.05])])


class Watch:
    """The perception stage, looking at things on a table through the sensor model."""

    def __init__(self, profile=PROFILE):
        self._kinematics = Kinematics(URDF, profile.arm)
        self._rng = np.random.default_rng(0)
        self.stage = PerceptionStage(profile, self._kinematics)

    def see(self, stamp, *things, pan=0.0):
        """Each thing is the vertices of a convex solid, then x, y, yaw and perhaps a lift."""
        arm = np.array(PROFILE.arm.view) + np.eye(6)[0] * pan
        camera = invert(self._kinematics.base_from_tool(arm) @ PROFILE.calibration.pose)
        canvas = Canvas(sensor.d435_intrinsics(), sensor.SHAPE)
        support = PROFILE.workspace.support
        canvas.draw(TABLE, camera @ make_pose((0, 0, support)))
        for vertices, x, y, yaw, *lift in things:
            z = support + sum(lift) - vertices[:, 2].min()
            pose = make_pose((x, y, z), exp_rotation((0, 0, yaw)))
            canvas.draw(hull_mesh([vertices]), camera @ pose)
        depth = sensor.measure(canvas.depth, canvas.depth, canvas.intrinsics, self._rng)
        self.stage.on_joints(JointSample(stamp, arm, 0.0))
        return self.stage.process(DepthFrame(stamp, depth, sensor.SCALE, canvas.intrinsics))


@pytest.fixture
def watch():
    return Watch()
