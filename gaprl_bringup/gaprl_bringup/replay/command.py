"""Run a bag, or a folder of depth images, through perception offline."""

import math
import os
import sys
from contextlib import ExitStack
from itertools import chain
from time import perf_counter

import numpy as np
from threadpoolctl import threadpool_limits

from gaprl_bringup.console import progress, report
from gaprl_bringup.detect import grasp_rows
from gaprl_bringup.replay.options import Options
from gaprl_bringup.replay.recording import Recording
from gaprl_core.errors import InputError
from gaprl_core.messages import Detection
from gaprl_core.profile import load_profile


def run(options: Options) -> None:
    _check(options)
    profile = load_profile(options.profile) if options.profile else None
    from gaprl_bringup.replay.sources import open_recording

    try:
        with ExitStack() as cleanup:
            _replay(open_recording(options, profile, cleanup), options, cleanup)
    except InputError as error:
        named = str(error).startswith(
            tuple(map(str, (options.source, options.weights, options.out)))
        )
        raise InputError(str(error) if named else f"{options.source}: {error}") from error


def _check(options: Options) -> None:
    from gaprl_bringup.bags.writer import check_new

    for name in ("fps", "top", "depth_scale"):
        if (value := getattr(options, name)) is not None and not 0 < value < math.inf:
            raise InputError(f"--{name.replace('_', '-')} is {value:g}; give a positive number")
    if options.as_recorded and options.target_pixel:
        raise InputError("--as-recorded repeats the live run's choices; leave out --target-pixel")
    if options.out:
        check_new(options.out)
    if page := options.report:
        writable = os.access(page if page.exists() else page.parent, os.W_OK)
        if page.suffix.lower() not in (".html", ".htm") or page.is_dir() or not writable:
            raise InputError(f"--report is {page}; name an .html file in a folder you can write to")


def _replay(recording: Recording, options: Options, cleanup: ExitStack) -> None:
    shots = iter(recording.shots)
    if (first := next(shots, None)) is None:
        raise InputError("holds no depth image; give another recording")
    # This is slow to import, so it waits until the input has passed every check.
    from gaprl_bringup.bags.writer import BagWriter
    from gaprl_bringup.replay.output import Output
    from gaprl_bringup.replay.perceiver import Perceiver
    from gaprl_bringup.replay.report import Report

    cleanup.enter_context(threadpool_limits(1))  # As in the node, and sums then keep their order.
    perceiver = Perceiver(recording, options)
    page = Report(recording, perceiver.gripper) if options.report else None
    output = options.out and Output(
        cleanup.enter_context(BagWriter(options.out)), recording, perceiver
    )
    print(*recording.remarks, sep="\n", file=sys.stderr)
    for shot in progress(chain([first], shots), "Replaying", recording.count):
        began = perf_counter()
        detection = perceiver.process(shot)
        if page:
            page.add(shot, detection, perf_counter() - began)
        if output:
            output.add(shot, detection)
        _print(detection, recording.frame, options.json)
    if page and options.report:
        page.save(
            options.report, options.source.absolute().name, recording.remarks + perceiver.remarks
        )
    written = [f"Wrote {path}" for path in (options.out, options.report) if path]
    for line in perceiver.remarks + written:
        print(line, file=sys.stderr)


def _print(detection: Detection, frame: str, as_json: bool) -> None:
    grasps, target = detection.grasps, detection.target
    rows = [row | {"id": track} for row, track in zip(grasp_rows(grasps), grasps.ids, strict=True)]
    line = {"stamp": detection.stamp, "frame": frame, "grasps": rows, "target": None}
    text = f"{detection.stamp:.3f} s: {len(grasps)} grasps"
    if len(grasps):
        text += f", the best {grasps.scores.max():.2f}"
    if target:
        line["target"] = {
            "id": target.id,
            "position": target.position,
            "velocity": target.twist[:3],
        }
        place = " ".join(f"{value:z.3f}" for value in target.position)
        text += f"; target {target.id} at {place} m, {np.linalg.norm(target.twist[:3]):.3f} m/s"
    report(line, as_json, text)
