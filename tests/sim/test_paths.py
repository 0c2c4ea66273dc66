import numpy as np
import pytest

from gaprl_core.errors import InputError
from gaprl_sim.episodes import Scenario
from gaprl_sim.motions import PERIOD
from gaprl_sim.paths import load_paths

CORNER = [[-0.05025, -0.1], [0.05025, -0.1], [0.05025, 0.1]]


@pytest.mark.parametrize(
    "text",
    [
        "0,0\n100.5,0\n100.5,200\n",
        "\ufeffx,y\r\n0,0\r\n100.5,0\r\n\r\n100.5,200\r\n,\r\n",
        "My path\n# in mm\nx (mm);y (mm)\n0;0\n100,5;0\n100,5;2e2",
        'Y,X\n"0", "-50"\n0,"50,5"\n200,50.5',
        "\N{MINUS SIGN}1\t0\n99.5\t0\n99.5\t200\t\n",
        "0  0\n100.5 0\n100.5 200\n",
    ],
)
def test_a_path_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "a.CSV").write_text(text, newline="")
    (tmp_path / "LICENSE").write_text("MIT")
    (tmp_path / "._a.csv").write_bytes(b"\0\5")
    np.testing.assert_allclose(load_paths(tmp_path), [CORNER])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "under two rows"),
        ("0,0\n0.1,0.2", "give millimetres"),
        ("0,0\n900,0", "spans 900 by 0 mm"),
        ("0,0\n10,nan\n20,0", "line 2"),
        ("#REF!,0\n10,0\n20,0", "line 1"),
        pytest.param("1" * 200_000 + ",0", "save it as CSV", id="long"),
        ("0,0,0\n0.1,10,0", "line 1"),
        ("0,0\n10,\n20,5", "line 2"),
    ],
)
def test_a_bad_path_is_named(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=f"a.csv.*{message}"):
        load_paths(tmp_path)


def test_objects_take_each_path_in_turn_at_the_speed_given(tmp_path):
    (tmp_path / "across.csv").write_text("0,0\n0,200")
    (tmp_path / "along.csv").write_text("0,0\n100,0")
    scenario = Scenario(paths=tmp_path, speed=0.05)
    for index, size in enumerate([(0, 0.2), (0.1, 0)]):
        points = scenario.episode(index).motion.path[:, :2]
        assert np.ptp(points, axis=0) == pytest.approx(size, abs=1e-3)
        assert points.min(0) + points.max(0) == pytest.approx((1.2, 0), abs=1e-3)
        speeds = np.linalg.norm(np.diff(points, axis=0), axis=1) / PERIOD
        assert (np.median(speeds), speeds.max()) == pytest.approx((0.05, 0.05))
    with pytest.raises(InputError, match="does not apply to line"):
        Scenario(motion="line", paths=tmp_path)
    with pytest.raises(InputError, match="add --paths"):
        Scenario(motion="path")
