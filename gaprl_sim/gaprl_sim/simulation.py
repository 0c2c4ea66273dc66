"""An episode in the simulated cell, seen through what the real drivers offer."""

from pathlib import Path

import mujoco
import numpy as np

from gaprl_core.camera import DepthFrame
from gaprl_core.messages import JointSample, Setpoint
from gaprl_core.poses import Array
from gaprl_core.profile import Profile
from gaprl_sim.cell import STEP, Cell
from gaprl_sim.drives import Drives
from gaprl_sim.episodes import Episode
from gaprl_sim.motions import PERIOD
from gaprl_sim.referee import Referee
from gaprl_sim.sensor import SHAPE
from gaprl_sim.switches import Switches
from gaprl_sim.wrist_camera import WristCamera

URDF = (Path(__file__).parent / "assets" / "ur5e.urdf").read_text()
_FORCE_BIAS = np.array([4.0, -7.0, 12.0])
"""N that the wrist sensor reads with no load."""


class Simulation:
    """`camera_rate` is in Hz; at zero there is no camera. Time starts at `start_time`, in s."""

    def __init__(
        self,
        profile: Profile,
        episode: Episode,
        start_time: float = 0.0,
        camera_rate: float = 30.0,
        camera_shape: tuple[int, int] = SHAPE,
    ) -> None:
        self.episode = episode
        self.cell = Cell(profile, episode)
        self.referee = Referee(self.cell, episode.motion)
        self.switches = Switches(self.cell, episode)
        self.target_point: Array | None = None
        """(3,) m: among other objects, the point on the chosen one that the pick starts with."""
        if episode.others:
            self.target_point = self.switches.point_on_top()
        self._gripper = profile.gripper
        self._drives = Drives(self.cell, profile.gripper, episode.command_delay)
        self._camera = (
            WristCamera(self.cell, episode, camera_rate, camera_shape) if camera_rate else None
        )
        self.start_time, self._tick = start_time, 0
        self._look()

    @property
    def time(self) -> float:
        return self.start_time + self._tick * PERIOD

    @property
    def joints(self) -> JointSample:
        gripper = self._gripper.position_for(self._drives.gap)
        # The contacts' sensors give the force that the robot exerts.
        force = _FORCE_BIAS - self.cell.forces[:3].sum(0) - self.cell.stray_forces.sum(0)
        return JointSample(self.time, self.cell.data.qpos[self.cell.arm], gripper, force)

    @property
    def outcome(self) -> str | None:
        """None while undecided, then "success" or the cause of failure."""
        return self.referee.outcome

    @property
    def closing(self) -> bool:
        """Whether the fingers are commanded to be narrower than they are."""
        return self._drives.commanded_gap < self._drives.gap

    @property
    def base_from_item(self) -> Array:
        """(4, 4). Ground truth, for teachers and scoring only."""
        return self.cell.pose("item")

    @property
    def item_twist(self) -> Array:
        """(6,) m/s and rad/s of the item's origin, along the base's axes. Ground truth too."""
        velocity = self.cell.item.qvel
        return np.concatenate([velocity[:3], self.base_from_item[:3, :3] @ velocity[3:]])

    def command(self, setpoint: Setpoint) -> None:
        """It holds until the next one."""
        self._drives.command(setpoint)

    def advance(self) -> DepthFrame | None:
        """Runs one control period. Returns the image that arrives at its end, if one does."""
        model, data = self.cell.model, self.cell.data
        self.cell.drive_support(self._tick)
        for _ in range(round(PERIOD / STEP)):
            self._drives.update()
            mujoco.mj_step(model, data)
            self.referee.watch(self._drives.gap, self._drives.commanded_gap)
        # A step leaves the bodies' poses as they were before it.
        mujoco.mj_kinematics(model, data)
        self._tick += 1
        self.switches.record(self.time)
        return self._look()

    def give_up(self, reason: str) -> None:
        """Ends an undecided episode as a failure."""
        self.referee.outcome = self.outcome or reason

    def _look(self) -> DepthFrame | None:
        return self._camera.update(self._tick, self.time) if self._camera else None
