"""The planner node, on a double that keeps to what moveit_py's source demands of its callers."""

import sys
from contextlib import nullcontext
from types import SimpleNamespace as Bag

import numpy as np
import pytest

from gaprl_control.planner.node import PlannerNode

RAIL = {"x": (0.7, 0.72), "y": (-1, 1), "z": (0, 0.14)}
MOVEIT = {"moveit": {"package": "ur_moveit_config"}, "workspace": {"keep_out": [RAIL]}}


class Builder:
    def __init__(self, robot_name, robot_description="robot_description", package_name=None):
        assert package_name == "ur_moveit_config"

    def robot_description_semantic(self, file_path=None, mappings=None):
        return self

    def planning_pipelines(self, default_planning_pipeline=None, pipelines=None, load_all=True):
        self._pipelines = {"planning_pipelines": pipelines} | {name: {} for name in pipelines}

    def to_moveit_configs(self):
        return Bag(to_dict=lambda: self._pipelines)


class State:
    def __init__(self, model):
        self.dirty = True

    def set_to_default_values(self):
        self.joint_positions = {}

    def update(self):
        self.dirty = False


class MoveItPy:
    """It is its own component, monitor and scene. Its paths list the joints backwards."""

    def __init__(self, node_name, config_dict, provide_planning_service=True):
        assert not config_dict.get("use_sim_time") and not provide_planning_service
        pipeline = config_dict["plan_request_params"]["planning_pipeline"]
        assert pipeline in config_dict["planning_pipelines"]["pipeline_names"]
        assert pipeline in config_dict and "<robot" in config_dict["robot_description"]
        self.solvable, self.objects, self.ends = True, [], {}
        self.apply_collision_object = self.objects.append
        self.get_planning_component = lambda name: self
        self.get_planning_scene_monitor = self.get_robot_model = lambda: self
        self.read_write = lambda: nullcontext(self)
        self.set_start_state = lambda robot_state: self.ends.update(start=robot_state)
        self.set_goal_state = lambda robot_state: self.ends.update(goal=robot_state)

    def plan(self):
        assert not any(state.dirty for state in self.ends.values())
        names = list(self.ends["goal"].joint_positions)[::-1]
        ends = [[state.joint_positions[n] for n in names] for state in self.ends.values()]
        path = Bag(joint_names=names, points=[Bag(positions=p) for p in np.linspace(*ends, 20)])
        trajectory = Bag(get_robot_trajectory_msg=lambda: Bag(joint_trajectory=path))
        return self.solvable and Bag(trajectory=trajectory)


class CollisionObject(Bag):
    ADD = b"\0"

    def __init__(self, **fields):
        super().__init__(header=Bag(), primitives=[], primitive_poses=[], **fields)


@pytest.fixture
def moveit(cell, monkeypatch):
    for name, module in {
        "moveit.core.robot_state": Bag(RobotState=State),
        "moveit.planning": Bag(MoveItPy=MoveItPy),
        "moveit_configs_utils": Bag(MoveItConfigsBuilder=Builder),
        "moveit_msgs.msg": Bag(CollisionObject=CollisionObject),
        "shape_msgs.msg": Bag(SolidPrimitive=type("SolidPrimitive", (Bag,), {"BOX": 1})),
    }.items():
        monkeypatch.setitem(sys.modules, name, module)
    return cell.graph.add(PlannerNode())._planner._moveit


@pytest.mark.parametrize("changes", [MOVEIT])
def test_the_controller_streams_what_moveit_plans(cell, moveit):
    (obstacles,) = moveit.objects
    sizes = [box.dimensions for box in obstacles.primitives]
    np.testing.assert_allclose(sizes, [(0.65, 1.3, 0.02), (0.02, 2, 0.14)])
    assert obstacles.primitive_poses[0].position.z == pytest.approx(0.07)
    cell.sees, moveit.solvable = True, False
    assert (cell.ending(cell.pick(place=True))[1], cell.states[-1].holding) == ("no_path", True)
    moveit.solvable = True
    assert cell.ending(cell.pick(place=True))[1] == "placed"
    np.testing.assert_allclose(cell.arm, cell.profile.arm.view, atol=0.004)
