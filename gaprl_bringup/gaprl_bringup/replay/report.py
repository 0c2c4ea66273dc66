"""One self-contained page about a recording."""

import base64
from importlib.resources import files
from io import BytesIO
from pathlib import Path

import numpy as np
from pydantic_core import to_json

from gaprl_bringup.replay.recording import Recording, Shot
from gaprl_bringup.replay.timeline import Thinned
from gaprl_core.camera import Intrinsics
from gaprl_core.messages import Detection
from gaprl_core.poses import invert
from gaprl_core.profile import Gripper
from gaprl_perception.overlay import draw_grasps

_PICTURES = 600
"""A longer recording shows every second image, or every fourth, and so on."""
_WIDTH = 500
"""Pixels, at most."""
_RECENT = 0.3
"""s within which a command belongs to an image."""


class Report:
    def __init__(self, recording: Recording, gripper: Gripper) -> None:
        self._recording, self._gripper = recording, gripper
        self._pictures: Thinned[tuple[float, str]] = Thinned(_PICTURES)

    def add(self, shot: Shot, detection: Detection, seconds: float) -> None:
        """`seconds` is how long the image took here."""
        timeline, stamp, target = self._recording.timeline, detection.stamp, detection.target
        whose = "the tool" if self._recording.kinematics else "the camera"
        distance = self._distance(shot, detection)
        timeline.plot("Distance to the grasp (cm)", f"from {whose}", stamp, distance)
        speed = 100 * float(np.linalg.norm(target.twist[:3])) if target else None
        timeline.plot("Target speed (cm/s)", "as estimated", stamp, speed)
        if shot.joints:
            gap = 1000 * self._gripper.gap_at(shot.joints.gripper)
            timeline.plot("Gripper width (mm)", "measured", stamp, gap)
        if len(detection.grasps):
            timeline.plot(
                "Gripper width (mm)", "best grasp's", stamp, 1000 * detection.grasps.widths[0]
            )
        # The first image also pays for loading the kernels.
        if not timeline.notes and self._pictures.items:
            timeline.plot("Latency (ms)", "perception, in this replay", stamp, 1000 * seconds)
        if self._pictures.wants_next():
            self._pictures.items.append((stamp, self._picture(shot, detection)))

    def save(self, path: Path, title: str, remarks: list[str]) -> None:
        timeline = self._recording.timeline
        content = {
            "title": title,
            "remarks": remarks,
            "pictures": self._pictures.items,
            "phases": timeline.phases,
            "endings": timeline.endings,
            "notes": timeline.notes,
            "lines": [[*names, series.items] for names, series in timeline.series.items()],
        }
        # With no "<" left in it, nothing in the data can end its script element.
        data = to_json(content, inf_nan_mode="null").decode().replace("<", "\\u003c")
        page = (files("gaprl_bringup.replay") / "report.html").read_text("utf-8")
        path.write_text(page.replace("DATA", data), "utf-8")

    def _distance(self, shot: Shot, detection: Detection) -> float | None:
        """In cm, to the grasp that the live run went for, or else to the best."""
        grasps, kinematics = detection.grasps, self._recording.kinematics
        if not len(grasps) or shot.world_from_camera is None:
            return None
        chosen, row = self._recording.timeline.chosen, 0
        if chosen and abs(chosen[0] - detection.stamp) < _RECENT:
            row = int(np.linalg.norm(grasps.positions - chosen[1].pose[:3, 3], axis=1).argmin())
        pose = shot.world_from_camera
        if kinematics and shot.joints:
            pose = kinematics.base_from_tool(shot.joints.arm)
        return 100 * float(np.linalg.norm(grasps.positions[row] - pose[:3, 3]))

    def _picture(self, shot: Shot, detection: Detection) -> str:
        frame, grasps = shot.frame, detection.grasps
        if shot.world_from_camera is not None:
            grasps = grasps.transformed(invert(shot.world_from_camera))
        step = -(-frame.depth.shape[1] // _WIDTH)
        lens = Intrinsics(*np.divide(frame.intrinsics, step))
        picture = draw_grasps(
            frame.depth[::step, ::step] * frame.scale, lens, grasps, self._gripper
        )
        picture.save(packed := BytesIO(), "JPEG", quality=80)
        return base64.b64encode(packed.getvalue()).decode()
