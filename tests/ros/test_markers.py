"""What RViz is sent, a click in it, and a bag that loops under the live nodes."""

import numpy as np
import pytest
from geometry_msgs.msg import Point, PointStamped
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from visualization_msgs.msg import Marker, MarkerArray

from gaprl_bringup.bags.writer import BagWriter
from gaprl_bringup.markers.node import MarkersNode
from gaprl_bringup.statics.node import StaticsNode
from gaprl_core.messages import Phase, PickState
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import make_header, state_to_msg, time_from_msg, vector_from_msg
from gaprl_core.ros.stage import await_urdf
from gaprl_msgs import msg
from gaprl_perception.node import PerceptionNode
from gaprl_sim.episodes import Scenario
from gaprl_sim.ros.drivers import Drivers
from gaprl_sim.simulation import URDF, Simulation


def test_markers_show_the_pick_and_cost_nothing_unwatched(cell):
    node = cell.graph.add(MarkersNode())
    node.pause(0.2)
    assert not node.health.counts
    pictures, cell.sees = cell.graph.listen(MarkerArray, topics.MARKERS), True

    def picture(wanted):
        def newest():
            return pictures and wanted(drawn := {m.ns: m for m in pictures[-1].markers}) and drawn

        return cell.run_until(newest)

    drawn = picture(lambda drawn: "chosen" in drawn and "robot" in drawn)
    assert (drawn[""].action, drawn["state"].text) == (Marker.DELETEALL, "idle")
    axis = np.array([vector_from_msg(point) for point in drawn["chosen"].points])
    np.testing.assert_allclose(axis, cell.grasp.pose[:3, 3] - [[0, 0, 0], [0, 0, 0.05]], atol=1e-4)
    corners = np.array([vector_from_msg(point) for point in drawn["workspace"].points])
    np.testing.assert_allclose([corners.min(0), corners.max(0)], cell.profile.workspace.bounds)
    cell.sees = False
    cell.drivers.halt(protective=False)
    drawn = picture(lambda drawn: "chosen" not in drawn and "FAULT" in drawn["state"].text)
    assert drawn["state"].text == "FAULT\nprogram_stopped"


class Watch:
    """The perception node, shown a still scene of three objects."""

    def __init__(self, graph):
        self.graph, self.drivers = graph, Drivers(graph.node, URDF)
        graph.add(PerceptionNode())
        self.answers = graph.listen(msg.GraspArray, topics.GRASPS)
        self.restart()

    def restart(self):
        episode = Scenario(motion="static", clutter=2, seed=1).episode(0)
        self.simulation = Simulation(self.graph.node.profile, episode, 50.0)
        for _ in range(12):  # Until its first image has gone by.
            self.simulation.advance()
            self.drivers.publish(self.simulation.joints, None)

    def target(self, images=4):
        for _ in range(images):
            while (frame := self.simulation.advance()) is None:
                self.drivers.publish(self.simulation.joints, None)
            self.graph.until(
                lambda frame=frame: (
                    self.answers
                    and time_from_msg(self.answers[-1].header.stamp) == pytest.approx(frame.stamp)
                ),
                lambda frame=frame: self.drivers.publish(self.simulation.joints, frame),
            )
        return vector_from_msg(self.answers[-1].target[0].position)


def test_a_click_selects_the_target_of_the_next_pick(graph):
    watch, node = Watch(graph), graph.node
    clicks = node.publisher(PointStamped, topics.CLICKS)
    states = node.publisher(msg.PickState, topics.PICK_STATE)
    clouds = graph.listen(PointCloud2, "gaprl/cloud")
    centres = graph.listen(PointCloud2, "gaprl/centres/tracked")
    first = watch.target()
    graph.until(lambda: clouds and centres and centres[-1].width)
    points = np.frombuffer(clouds[-1].data, "f4").reshape(-1, 3)
    middles = [watch.simulation.cell.pose(name)[:3, 3] for name in watch.simulation.episode.bodies]
    seen = [points[np.linalg.norm(points - at - (0, 0, 0.02), axis=1).argmin()] for at in middles]
    x, y, z = other = sorted(seen, key=lambda point: np.linalg.norm(point - first))[1].tolist()
    clicks.publish(PointStamped(header=make_header(0, "base_link"), point=Point(x=x, y=y, z=z)))
    chosen = watch.target()
    assert np.linalg.norm(chosen - other) < np.linalg.norm(chosen - first)
    states.publish(state_to_msg(PickState(50, 1, Phase.SEARCH), "base_link"))
    np.testing.assert_allclose(watch.target(), chosen, atol=0.01)


def test_perception_starts_afresh_when_a_bag_loops(graph):
    watch = Watch(graph)
    first, before = watch.target(8), watch.answers[-1].target[0].id
    watch.restart()
    np.testing.assert_allclose(watch.target(8), first, atol=0.005)
    assert watch.answers[-1].target[0].id > before


def test_a_bags_description_is_there_for_a_player_that_starts_late(graph, tmp_path, monkeypatch):
    with BagWriter(tmp_path / "bag") as bag:
        bag.write("/robot_description", 1.0, String(data=URDF))
    option = StaticsNode.option
    monkeypatch.setattr(
        StaticsNode,
        "option",
        lambda node, name: tmp_path / "bag" if name == "bag" else option(node, name),
    )
    graph.add(StaticsNode())
    assert await_urdf(graph.node, 30) == URDF
