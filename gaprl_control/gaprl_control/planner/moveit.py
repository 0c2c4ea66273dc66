"""Plans with moveit_py. It never executes: the controller streams the path."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose
from moveit.core.robot_state import RobotState
from moveit.planning import MoveItPy
from moveit_configs_utils import MoveItConfigsBuilder
from moveit_msgs.msg import CollisionObject
from shape_msgs.msg import SolidPrimitive

from gaprl_core.poses import Array
from gaprl_core.profile import Profile

_TIME = 3.0
"""s for a plan."""
_SLAB = 0.02
"""m: the thickness of the support."""


class MoveItPlanner:
    def __init__(self, profile: Profile, urdf: str) -> None:
        self._joints = profile.arm.joints
        # Its own node takes no use_sim_time, which has crashed it, and planning needs no clock.
        self._moveit = MoveItPy(
            node_name="gaprl_moveit",
            config_dict=_parameters(profile, urdf),
            provide_planning_service=False,
        )
        self._arm = self._moveit.get_planning_component(profile.moveit.group)
        with self._moveit.get_planning_scene_monitor().read_write() as scene:
            scene.apply_collision_object(_obstacles(profile))

    def plan(self, start: Array, goal: Array) -> Array:
        """Joint positions (N, J) from `start` to `goal` (J,). Empty if there is no way."""
        self._arm.set_start_state(robot_state=self._state(start))
        self._arm.set_goal_state(robot_state=self._state(goal))
        if not (result := self._arm.plan()):
            return np.empty((0, len(start)))
        path = result.trajectory.get_robot_trajectory_msg().joint_trajectory
        columns = [path.joint_names.index(name) for name in self._joints]
        return np.array([point.positions for point in path.points])[:, columns]

    def _state(self, positions: Array) -> RobotState:
        state = RobotState(self._moveit.get_robot_model())
        state.set_to_default_values()
        state.joint_positions = dict(zip(self._joints, positions.tolist(), strict=True))
        state.update()
        return state


def _parameters(profile: Profile, urdf: str) -> dict[str, Any]:
    settings = profile.moveit
    robot = str(settings.package).removesuffix("_moveit_config")
    builder = MoveItConfigsBuilder(robot, package_name=settings.package)
    builder.robot_description_semantic(settings.srdf, dict(settings.mappings))
    builder.planning_pipelines(pipelines=["ompl"])
    return dict(builder.to_moveit_configs().to_dict()) | {
        # The driver's description, which has this arm's own calibration.
        "robot_description": urdf,
        # move_group takes a list here, but moveit_py finds no pipeline in one.
        "planning_pipelines": {"pipeline_names": ["ompl"]},
        "plan_request_params": {
            "planning_pipeline": "ompl",
            "planning_time": _TIME,
            "planning_attempts": 1,
            # Slow, so that the path comes in close points.
            "max_velocity_scaling_factor": 0.1,
            "max_acceleration_scaling_factor": 0.1,
        },
    }


def _obstacles(profile: Profile) -> CollisionObject:
    """The support under the workspace, and the keep-out boxes."""
    slab = profile.workspace.bounds
    slab[:, 2] = profile.workspace.support - _SLAB, profile.workspace.support
    obstacles = CollisionObject(id="gaprl", operation=CollisionObject.ADD)
    obstacles.header.frame_id = profile.arm.base_frame
    for low, high in (slab, *profile.workspace.keep_out_bounds):
        x, y, z = ((low + high) / 2).tolist()
        box = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=(high - low).tolist())
        obstacles.primitives.append(box)
        obstacles.primitive_poses.append(Pose(position=Point(x=x, y=y, z=z)))
    return obstacles
