"""Every kind of source gives the same grasps, or a message that names the cause."""

import shutil

import numpy as np
import pytest
from PIL import Image

DLR = (425.773, 425.773, 427.202, 237.662)
PNG = "16UC1; compressedDepth png"


def numbers(grasps):
    return [[*g["position"], *g["quaternion"], g["width"], g["score"]] for g in grasps]


def filled(messages, images, lens, encoding="16UC1"):
    for index, image in enumerate(images):
        messages.image(100 + index / 30, image, encoding)
        messages.info(100.001 + index / 30, image.shape, lens)
    return messages


@pytest.fixture
def bag(messages, block):
    depth, lens = block
    return filled(messages(), [depth(0), depth(1)], lens)


def test_real_frames_give_the_grasps_of_detect(gaprl, messages, data, tmp_path):
    folder = data / "depth/dlr"
    paths = sorted(folder.glob("depth_*.png"))
    expected = [numbers(gaprl("detect", p, "--intrinsics", *DLR)[0][0]["grasps"]) for p in paths]
    images = [np.array(Image.open(path), "u2") for path in paths]
    sources = [[folder, "--intrinsics", *DLR]]
    for ros1, encoding, storage in ((0, "16UC1", "MCAP"), (0, "32FC1", "SQLITE3"), (1, PNG, "")):
        saved = filled(messages(ros1), images, DLR, encoding).save(
            tmp_path / f"b{storage}", storage
        )
        sources.append([saved])
    for source in sources:
        lines, said = gaprl("replay", *source)
        assert [numbers(line["grasps"]) for line in lines] == expected
        assert "camera's own frame" in said
    assert lines[0]["grasps"][0]["id"] in [grasp["id"] for grasp in lines[1]["grasps"]]


def test_every_container_and_encoding_reads_alike(gaprl, messages, block, bag, tmp_path):
    depth, lens = block
    images = [depth(0), depth(1)]
    sources = [
        bag.save(tmp_path / "plain"),
        filled(messages(True), images, lens).save(tmp_path / "old"),
    ]
    for storage, mode in (
        ("MCAP", "STORAGE"),
        ("MCAP", "MESSAGE"),
        ("SQLITE3", "FILE"),
        ("SQLITE3", "MESSAGE"),
    ):
        sources.append(
            folder := bag.save(tmp_path / (storage + mode), storage, mode).rename(
                tmp_path / f"{storage} #{mode}"
            )
        )
        sources.append(next(folder.glob(f"{storage}{mode}.*")))
    (split := tmp_path / "split").mkdir()
    for index, part in ((0, 9), (1, 10)):
        one = messages()
        one.rows = bag.rows[2 * index : 2 * index + 2]
        shutil.move(next(one.save(tmp_path / f"run_{part}").glob("*.mcap")), split)
    (split / "run_11.mcap").touch()  # Begun just before a kill.
    expected = gaprl("replay", split)[0]
    assert [len(line["grasps"]) > 0 for line in expected] == [True, True]
    for source in sources:
        assert gaprl("replay", source)[0] == expected
    inverse = filled(messages(), images, lens, "32FC1; compressedDepth png").save(
        tmp_path / "inverse"
    )
    found = gaprl("replay", inverse)[0][1]["target"]["position"]
    np.testing.assert_allclose(found, expected[1]["target"]["position"], atol=5e-4)


def test_a_folder_is_read_in_natural_order_and_its_target_followed(gaprl, block, tmp_path):
    depth, lens = block
    for index in range(14):
        Image.fromarray(depth(2 * index)).save(tmp_path / f"depth_{index}.png")
        Image.new("RGB", (160, 120)).save(tmp_path / f"colour_{index}.png")
        Image.fromarray(depth() // 100).save(tmp_path / f"label_{index}.png")
    np.save(tmp_path / "stamps.npy", np.arange(14.0))
    (tmp_path / "._frame_1.png").write_bytes(b"macOS")
    for choice in ([], ["--target-pixel", 60, 60]):
        lines, _ = gaprl("replay", tmp_path, "--intrinsics", *lens, "--fps", 20, *choice)
        assert [line["stamp"] for line in lines] == [index / 20 for index in range(14)]
        assert len({line["target"]["id"] for line in lines}) == 1
        np.testing.assert_allclose(lines[-1]["target"]["velocity"], (0.07, 0, 0), atol=0.012)
        assert {g["id"] for g in lines[-1]["grasps"]} & {g["id"] for g in lines[-2]["grasps"]}


@pytest.mark.parametrize("ros1", [False, True])
def test_with_tf_a_still_object_stays_still(gaprl, messages, block, tmp_path, ros1):
    depth, lens = block
    bag = filled(messages(ros1), [depth(2 * index) for index in range(12)], lens)
    bag.transform("/tf_static", 99, "tool0", "camera_depth_optical_frame", (0, 0, 0.1))
    for stamp in np.arange(99.9, 100.34, 0.05):
        bag.transform("/tf", stamp, "base_link", "tool0", (-0.105 * (stamp - 100), 0, 0))
        bag.transform("/other/tf", stamp - 0.01, "base_link", "tool0", (5, 5, 5))
    lines, said = gaprl("replay", bag.save(tmp_path / "bag"), "--target-pixel", 60, 60)
    assert (len(lines), lines[0]["frame"], "2 images have no camera pose" in said) == (
        12,
        "base_link",
        True,
    )
    np.testing.assert_allclose(lines[9]["target"]["velocity"], 0, atol=0.015)
    np.testing.assert_allclose(lines[9]["target"]["position"], (-0.035, 0, 0.45), atol=0.005)


def test_the_sdks_recordings_are_read(gaprl, software_camera, data, tmp_path):
    software_camera().record(tmp_path / "take.db3", [400, 410, 420])
    assert len(gaprl("replay", tmp_path / "take.db3")[0]) == 3
    assert gaprl("replay", data / "depth/realsense/d435_one_frame.bag")[0][0]["grasps"]


def test_candidates_are_listed_when_there_are_several(gaprl, bag, block, tmp_path):
    aligned, (depth, lens) = "/camera/camera/aligned_depth_to_color", block
    bag.image(100, depth(), topic=f"{aligned}/image_raw")
    bag.info(100, (120, 160), lens, f"{aligned}/camera_info")
    said = gaprl("replay", path := bag.save(tmp_path / "bag"), status=2)[1]
    assert all(word in said for word in ("--depth-topic", f"{aligned}/image_raw", "image_rect_raw"))
    assert len(gaprl("replay", path, "--depth-topic", f"{aligned}/image_raw")[0]) == 1


@pytest.mark.parametrize(("kept", "named"), [(0, "no camera info"), (1, "no depth images")])
def test_a_missing_topic_is_named(gaprl, bag, block, tmp_path, kept, named):
    bag.rows = bag.rows[kept::2]
    (line,) = gaprl("replay", path := bag.save(tmp_path / "bag"), status=2)[1].splitlines()
    assert str(path) in line and named in line
    if not kept:
        assert len(gaprl("replay", path, "--intrinsics", *block[1])[0]) == 2


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3", "ROS1"])
@pytest.mark.parametrize("spoil", [lambda b: b"", lambda b: b[:9] + bytes(len(b) - 20) + b[-11:]])
def test_damage_is_named(gaprl, messages, block, tmp_path, storage, spoil):
    depth, lens = block
    path = filled(messages(storage == "ROS1"), [depth()], lens).save(tmp_path / "bag", storage)
    file = path if path.is_file() else next(path.glob("bag.*"))
    file.write_bytes(spoil(file.read_bytes()))
    (line,) = gaprl("replay", path, status=2)[1].splitlines()
    assert f"{file.name} is damaged" in line


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("absent", "absent"),
        ("empty", "no 16-bit"),
        ("bag --fps 0", "--fps"),
        ("bag --depth-scale nan", "--depth-scale"),
        ("bag --as-recorded", "--as-recorded"),
        ("bag --target-pixel 500 1", "outside"),
        ("bag --weights absent", "absent"),
        ("bag --report bag/bag.mcap", "--report"),
        ("bag --out bag", "overwritten"),
        ("bag --out empty", "overwritten"),
    ],
)
def test_bad_input_is_refused_and_loses_nothing(
    gaprl, bag, tmp_path, monkeypatch, arguments, named
):
    before = (bag.save(tmp_path / "bag") / "bag.mcap").read_bytes()
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path)
    assert named in gaprl("replay", *arguments.split(), status=2)[1].splitlines()[-1]
    assert (tmp_path / "bag/bag.mcap").read_bytes() == before


def test_images_with_no_stamps_are_timed_by_fps(gaprl, messages, block, tmp_path):
    bag, (depth, lens) = messages(), block
    for index in range(3):
        bag.image(0, depth(index))
    options = "--intrinsics", *lens, "--fps", 10, "--target-pixel", 60, 60
    lines, _ = gaprl("replay", bag.save(tmp_path / "bag"), *options)
    assert [line["stamp"] for line in lines] == [0, 0.1, 0.2]
    assert lines[2]["target"]["position"][0] > lines[0]["target"]["position"][0] + 0.002
