"""What an install holds, and what works without the extras."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gaprl_core.errors import InputError
from gaprl_perception.files import depth_frame

ROOT = Path(__file__).parents[2]
EXTRAS = ("torch", "mujoco", "gymnasium", "joblib", "psutil", "open3d", "ray", "pyrealsense2")


HIDE = f"""
import sys

class Hide:
    def find_spec(name, *_):
        if name in {EXTRAS}:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Hide)
"""


def without_extras(code, folder):
    command = [sys.executable, "-c", HIDE + code]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_detection_and_replay_need_no_extra_and_the_demo_names_its_own(tmp_path):
    run = without_extras(
        f"import runpy; runpy.run_path({str(ROOT / 'examples/detect.py')!r})", tmp_path
    )
    assert float(run.stdout.split()[-1]) > 0.5, run.stderr
    Image.fromarray(np.full((48, 64), 400, "u2")).save(tmp_path / "0.png")
    gaprl = "from gaprl_bringup.cli import main; sys.exit(main({!r}.split()))".format
    run = without_extras(gaprl("replay . --intrinsics 60 60 32 24 --report r.html"), tmp_path)
    assert run.returncode == 0, run.stderr
    run = without_extras(gaprl("demo"), tmp_path)
    assert (run.returncode, "`sim` extra" in run.stderr) == (2, True), run.stderr


def test_the_launch_files_and_all_that_they_start_are_installed():
    ament = pytest.importorskip("gaprl_msgs.msg")
    share = Path(ament.__file__).parents[5] / "share"
    if not (share / "gaprl_bringup").exists():
        pytest.skip("colcon gives each package a prefix of its own")
    for source in [*ROOT.glob("gaprl_*/launch/*"), *ROOT.glob("gaprl_*/config/*")]:
        assert (share / source.relative_to(ROOT)).read_bytes() == source.read_bytes()
        for package, name in re.findall(r"pkg: (gaprl_\w+),?\s+exec: (\w+)", source.read_text()):
            assert (share.parent / "lib" / package / name).is_file()


@pytest.mark.parametrize("shape", [(4000, 4000), (480, 848, 3)])
def test_an_array_that_is_too_large_or_no_depth_is_refused(shape):
    with pytest.raises(InputError, match=r"limit|rows and columns"):
        depth_frame(np.broadcast_to(np.uint16(400), shape), (425, 425, 424, 240))
