import numpy as np
import pytest
import trimesh

from gaprl_core.errors import InputError
from gaprl_sim.folder import load_items

SIZE = np.array([0.03, 0.04, 0.05])
CLEAN = "name,split,scale,mass_kg\na,seen,0.5,0.25\nb,other,1,0.1\n"


def add(folder, name, mesh=None, file="visual.ply"):
    (folder / name).mkdir(exist_ok=True)
    (mesh or trimesh.creation.box(SIZE)).export(folder / name / file)


@pytest.fixture
def folder(tmp_path):
    add(tmp_path, "a")
    add(tmp_path, "b")
    return tmp_path


@pytest.mark.parametrize("kind", ["ply", "obj", "STL", "glb", "off"])
def test_a_bare_mesh_is_stood_on_the_origin(tmp_path, kind):
    add(tmp_path, "a", trimesh.creation.box(SIZE).apply_translation((1, 2, 3)), f"visual.{kind}")
    (item,) = load_items(tmp_path)
    for points in (item.visual.vertices, *item.parts):
        np.testing.assert_allclose(points.min(0), (-0.015, -0.02, 0), atol=1e-6)
    assert item.mass == pytest.approx(0.03, rel=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        'My objects,,\n\n"Mass (kg)", Name ,SPLIT,Scale,notes\n"0,25", a ,Seen.,.5,"x, y"\n,,,,\n',
    ],
)
def test_a_catalogue_as_spreadsheets_save_it(folder, text):
    (folder / "objects.csv").write_text(text, "utf-8", newline="")
    (folder / "b" / "visual.ply").write_text("of another split, so never read")
    (item,) = load_items(folder, "seen")
    assert (item.name, item.mass) == ("a", 0.25)
    np.testing.assert_allclose(np.ptp(item.parts[0], axis=0), SIZE / 2, atol=1e-6)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("seen", "first"), "no split 'seen'; choose first, other"),
        (CLEAN.replace("0.25", "250"), "line 2: mass_kg is '250'"),
        (CLEAN.replace("0.5", "n/a"), "line 2: scale is 'n/a'"),
        (CLEAN.replace("0.5", "0,5"), "line 2: more cells"),
        (CLEAN.replace("mass_kg", "mass_g"), "column 'mass_g'"),
        (CLEAN.replace("b,", "c,"), "line 3: no folder is named 'c'"),
        (CLEAN.replace("b,", "a,"), "line 3: a is listed twice"),
        (CLEAN.encode("utf-16"), "save it as CSV UTF-8"),
        ("name\n", "no objects"),
    ],
)
def test_a_bad_catalogue_is_explained(folder, content, message):
    (folder / "objects.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(InputError, match=message):
        load_items(folder, "seen")


@pytest.mark.parametrize(
    ("file", "mesh", "message"),
    [
        ("visual.ply", trimesh.creation.box(1000 * SIZE), "0.001 for millimetres"),
        ("collision.obj", trimesh.creation.box(1000 * SIZE), "does not fit the visual mesh"),
        ("visual.ply", trimesh.Trimesh(np.diag(SIZE), [[0, 1, 2]]), "flat part"),
        ("visual.ply", trimesh.PointCloud(np.diag(SIZE)), "no valid triangles"),
    ],
)
def test_a_bad_mesh_is_explained(folder, file, mesh, message):
    add(folder, "a", mesh, file)
    with pytest.raises(InputError, match=f"{file}.*{message}"):
        load_items(folder)


def test_missing_and_truncated_files_are_named(folder):
    with pytest.raises(InputError, match="nowhere: No such file"):
        load_items(folder / "nowhere")
    path = folder / "a" / "visual.ply"
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"visual\.ply: not a readable mesh"):
        load_items(folder)
    path.unlink()
    with pytest.raises(InputError, match="a: no mesh"):
        load_items(folder)


def test_touching_collision_parts_stay_apart(folder):
    halves = [trimesh.creation.box(bounds=[-SIZE / 2, SIZE / 2 * (1, 1, 0)]) for _ in range(2)]
    halves[1].apply_translation((0, 0, SIZE[2] / 2))
    add(folder, "a", trimesh.Scene(halves), "collision.obj")
    assert [len(part) for part in load_items(folder)[0].parts] == [8, 8]


def test_missing_parts_are_computed_once_and_kept_elsewhere(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    pair = [trimesh.creation.box(SIZE).apply_translation((x, 0, 0)) for x in (-0.03, 0.03)]
    add(tmp_path, "a", trimesh.util.concatenate(pair))
    for _ in range(2):
        parts = load_items(tmp_path)[0].parts
        assert {(part[:, 0].min() > 0, part[:, 0].max() > 0) for part in parts} == {(0, 0), (1, 1)}
    printed = capfd.readouterr()
    assert (printed.out, printed.err.count("computing")) == ("", 1)
    assert [path.name for path in (tmp_path / "a").iterdir()] == ["visual.ply"]


def test_scanned_objects(data):
    items = {item.name: item for item in load_items(data / "ycb", "seen")}
    assert len(items) == 12
    assert (len(items["025_mug"].parts), items["025_mug"].mass) == (32, 0.118)
    assert np.ptp(items["057_racquetball"].visual.vertices[:, 0]) == pytest.approx(0.084, abs=0.002)
