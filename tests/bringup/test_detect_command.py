"""The command round the detector: refusals, empty frames and what it prints."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gaprl_bringup import detect
from gaprl_bringup.cli import main
from gaprl_core.grasps import GraspSet
from gaprl_core.poses import pose_from_quaternion

CAMERA = "--intrinsics 60 60 32 24"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    depth = np.random.default_rng(0).integers(400, 800, (48, 64)).astype(np.uint16)
    Image.fromarray(depth).save("depth.png")
    Image.fromarray(depth * 0).save("zero.png")
    Image.fromarray(np.full((48, 64), np.nan, np.float32)).save("nan.tif")
    Image.new("RGB", (64, 48)).save("colour.png")
    Image.new("L", (64, 48)).save("grey.png")
    Path("cut.png").write_bytes(Path("depth.png").read_bytes()[:999])
    np.save("nan.npy", np.full((9, 3), np.nan))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "FILE"),
        (f"missing.png {CAMERA}", "missing.png: No such file"),
        (f"cut.png {CAMERA}", "cut.png: is truncated"),
        (f"colour.png {CAMERA}", "is a colour image"),
        (f"grey.png {CAMERA}", "is an 8-bit image"),
        ("depth.png --json", "needs its camera's intrinsics"),
        ("depth.png --intrinsics 60,60,32,24", "--intrinsics"),
        (f"depth.png {CAMERA} --depth-scale 1", "--depth-scale 0.001 would"),
        (f"depth.png {CAMERA} --image ./depth.png", "would overwrite the input"),
        (f"depth.png {CAMERA} --image no/out.png", "folder that does not exist"),
        (f"depth.png {CAMERA} --image out", "unknown extension"),
        (f"depth.png {CAMERA} --top 0", "--top 0"),
        (f"depth.png {CAMERA} --weights grey.png", "not in safetensors format"),
        (f"depth.png {CAMERA} --profile cell.yaml", "cell.yaml: No such file"),
    ],
)
def test_bad_input_gets_one_line_before_the_detector_loads(line, cause, capfd, monkeypatch):
    monkeypatch.delattr(detect, "_detect")
    assert main(["detect", *line.split()]) == 2
    out, err = capfd.readouterr()
    assert not out and err.count("\n") == 1 and cause in err


def test_a_refusal_does_not_wait_for_pytorch():
    command = [sys.executable, "-X", "importtime", "-m", "gaprl_bringup", "detect", "depth.png"]
    imports = subprocess.run(command, capture_output=True, text=True).stderr
    assert "intrinsics" in imports and "torch" not in imports and "numba" not in imports


@pytest.mark.parametrize("name", ["zero.png", "nan.tif", "nan.npy"])
def test_no_readings_give_no_grasps(name, capfd):
    assert main(["detect", name, *CAMERA.split(), "--json", "--image", "out.png"]) == 0
    assert json.loads(capfd.readouterr().out)["grasps"] == []
    with Image.open("out.png") as picture:
        assert picture.mode == "RGB"


def test_the_best_grasps_are_listed(capfd, monkeypatch):
    poses = pose_from_quaternion([(0.1, 0.2, 0.5)] * 3, [(0, 0.6, 0, 0.8)] * 3)
    found = GraspSet.untracked(poses, np.full(3, 0.04), np.array([0.9, 0.8, 0.7], np.float32))
    monkeypatch.setattr(detect, "_detect", lambda *_: found)
    line = ["detect", "depth.png", *CAMERA.split(), "--top", "2"]

    assert main([*line, "--json"]) == 0
    result = json.loads(capfd.readouterr().out)
    assert (len(result["grasps"]), result["found"]) == (2, 3)
    assert result["grasps"][0] == {
        "position": [0.1, 0.2, 0.5],
        "quaternion": pytest.approx([0, 0.6, 0, 0.8]),
        "width": 0.04,
        "score": pytest.approx(0.9),
    }

    assert main(line) == 0
    row = capfd.readouterr().out.splitlines()[2]
    assert list(map(float, row.split())) == [2, 0.8, 0.04, 0.1, 0.2, 0.5, 0, 0.6, 0, 0.8]
