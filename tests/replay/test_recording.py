"""A recording of the live graph: replayed, cut off, turned into a bag and into a page."""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
from contextlib import ExitStack

import numpy as np
import pytest
from rclpy.serialization import serialize_message
from rosbags.highlevel import AnyReader
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.bags.reader import Bag, bag_files
from gaprl_bringup.bags.writer import BagWriter
from gaprl_bringup.replay.timeline import Thinned
from gaprl_core.errors import GaprlError
from gaprl_core.profile import load_profile

HOSTILE = "</script><img src=x onerror=document.title=1><!-- DATA"


def test_it_is_a_standard_bag_with_no_commands_for_a_robot(recording):
    path, _ = recording
    with AnyReader([path]) as reader:
        names = set(reader.topics)
        wanted = [each for each in reader.connections if each.topic == "/gaprl/notes"]
        notes = [
            json.loads(reader.deserialize(d, c.msgtype).data) for c, _, d in reader.messages(wanted)
        ]
    assert {"/joint_states", "/robot_description", "/gaprl/looks", "/diagnostics"} <= names
    assert not [name for name in names if name.endswith("/commands")]
    assert [len(note["weights"]) for note in notes if "weights" in note] == [64, 64]
    assert [note["settings"]["seed"] for note in notes if "settings" in note] == [0]
    assert load_profile(path / "profile.yaml") == load_profile(SIM_PROFILE)


def test_as_recorded_it_gives_the_live_grasps_and_others_can_be_tried(gaprl, recording, tmp_path):
    lines, said = gaprl("replay", recording[0], "--as-recorded")
    same, compared = map(int, re.search(r"(\d+) of (\d+) images give", said).groups())
    assert same == compared > 0.9 * len(lines) > 30
    assert max(len(line["grasps"]) for line in lines) > 2
    (other := tmp_path / "few.yaml").write_text(SIM_PROFILE.read_text() + "perception: {grasps: 2}")
    lines, _ = gaprl("replay", recording[0], "--profile", other)
    assert max(len(line["grasps"]) for line in lines) == 2


def test_one_that_was_cut_off_replays_up_to_the_cut(gaprl, recording, tmp_path):
    whole, _ = gaprl("replay", recording[0])
    data = next(recording[0].glob("*.mcap")).read_bytes()
    (tmp_path / "cut.mcap").write_bytes(data[: len(data) * 2 // 3])
    lines, said = gaprl("replay", tmp_path)
    assert "cut off" in said
    assert lines == whole[: len(lines)] and len(lines) > len(whole) / 2
    middle = len(data) // 2
    (tmp_path / "cut.mcap").write_bytes(data[:middle] + bytes(40) + data[middle + 40 :])
    assert "is damaged" in gaprl("replay", tmp_path, status=2)[1]


def test_a_full_disk_loses_only_the_end(tmp_path):
    rng, limits = np.random.default_rng(0), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, limits[1]))
    try:
        with pytest.raises(GaprlError, match="can be replayed"), BagWriter(tmp_path / "bag") as bag:
            for stamp in range(100):
                bag.write("/noise", stamp, String(data=rng.bytes(100_000).hex()))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    with ExitStack() as cleanup:
        assert 20 < len(list(Bag(bag_files(tmp_path / "bag"), cleanup).messages(["/noise"]))) < 30


def test_the_output_holds_markers_and_the_report_the_cause(gaprl, recording, tmp_path):
    path, summary = recording
    lines, _ = gaprl("replay", path, "--out", tmp_path / "out", "--report", tmp_path / "r.html")
    with AnyReader([tmp_path / "out"]) as reader:
        assert all(name.startswith("/gaprl/") for name in reader.topics)
        wanted = [each for each in reader.connections if each.topic == "/gaprl/markers"]
        pictures = [reader.deserialize(d, c.msgtype).markers for c, _, d in reader.messages(wanted)]
    drawn = [sum(marker.ns == "grasps" for marker in picture) for picture in pictures]
    assert drawn == [len(line["grasps"]) for line in lines]
    page = json.loads(re.search(r'id="data">(.*?)</script>', (tmp_path / "r.html").read_text())[1])
    assert len(page["pictures"]) == len(lines)
    assert {"search", "approach", "idle"} <= {phase for _, phase in page["phases"]}
    causes = {ending["reason"] for ending in page["endings"]}
    assert causes >= {*summary["failures"], *summary["reasons"]} and summary["failures"]


def test_text_from_a_bag_stays_text(gaprl, messages, block, tmp_path):
    bag, (depth, lens) = messages(), block
    bag.image(1, depth())
    bag.info(1, (120, 160), lens)
    for note in ({"verdict": HOSTILE}, {"node": HOSTILE}):
        bag.add("/gaprl/notes", 1, "std_msgs/String", json.dumps(note))
    gaprl("replay", bag.save(tmp_path / "<b>bag"), "--report", page := tmp_path / "r.html")
    assert not re.search("<img src=x|<!--|<b>|https?://(?!www.w3.org)", page.read_text())
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed, so the page was read but not run")
    flags = ["headless", "disable-gpu", "no-first-run", "disable-background-networking", "dump-dom"]
    flags += ["no-sandbox"] * (os.geteuid() == 0) + [f"user-data-dir={tmp_path / 'browser'}"]
    command = [chromium, *(f"--{flag}" for flag in flags), page.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "<title>&lt;b&gt;bag</title>" in dom
    assert "<td>&lt;/script&gt;&lt;img src=x" in dom
    assert 'src="data:image/jpeg' in dom and "<path" in dom


def test_what_a_report_keeps_does_not_grow():
    kept = Thinned(100)
    for index in range(12345):
        if kept.wants_next():
            kept.items.append(index)
    assert 50 <= len(kept.items) <= 100 and set(np.diff(kept.items)) == {128}


def test_messages_with_spare_bytes_are_read_and_never_written(tmp_path):
    states = [JointState(name=["j" * length], position=[1.0]) for length in range(1, 9)]
    with BagWriter(tmp_path / "bag") as bag:
        for state in states:
            bag.write("/ours", 1, state)
            bag.write_raw("/theirs", "sensor_msgs/msg/JointState", 1, serialize_message(state))
    with ExitStack() as cleanup, AnyReader([tmp_path / "bag"]) as strict:
        theirs = Bag(bag_files(tmp_path / "bag"), cleanup).messages(["/theirs"])
        ours = [
            strict.deserialize(d, c.msgtype) for c, _, d in strict.messages(strict.connections[:1])
        ]
        assert [m.name for _, m in theirs] == [m.name for m in ours] == [s.name for s in states]
