import numpy as np
import pytest
from PIL import Image

from gaprl_core.errors import InputError
from gaprl_core.grasps import GraspSet
from gaprl_core.messages import Phase
from gaprl_core.poses import make_pose
from gaprl_sim.movie import Movie
from gaprl_sim.options import check_output


def test_a_movie_follows_the_object_and_leaves_the_simulation_alone(rig, tmp_path):
    simulation = rig(start=(0.55, -0.3), belt=0.5, camera_rate=30).simulation
    movie = Movie(simulation)
    grasps = GraspSet.untracked(make_pose([(0.55, 0.3, 0.2)]), np.array([0.08]), np.ones(1))
    for _ in range(45):
        movie.record(simulation.advance(), Phase.APPROACH, grasps)
    before = simulation.base_from_item
    movie.save(tmp_path / "pick.gif")
    np.testing.assert_array_equal(simulation.base_from_item, before)

    columns = []
    with Image.open(tmp_path / "pick.gif") as gif:
        for index in range(gif.n_frames):
            gif.seek(index)
            red, green, _ = np.asarray(gif.convert("RGB"), int).T
            columns.append(np.nonzero(red > green + 50)[0].mean())
    assert len(columns) == 5
    assert (np.diff(columns) > 0).all()


@pytest.mark.parametrize("name", ["visual.ply", "missing/pick.gif"])
def test_a_bad_path_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="--gif"):
        check_output(tmp_path / name, "--gif", ".gif")
