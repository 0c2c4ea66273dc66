"""A ROS bag as a recording: finds its topics, and pairs each image with its moment."""

import json
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from typing import Any

from pydantic import ValidationError

from gaprl_bringup.bags.depth import choose, decode, depth_topics, info_topics, shape_of
from gaprl_bringup.bags.reader import Bag
from gaprl_bringup.replay.options import Options
from gaprl_bringup.replay.placing import ByJoints, ByTransforms, Still
from gaprl_bringup.replay.recording import Recording, Shot
from gaprl_core.camera import DepthFrame
from gaprl_core.errors import InputError
from gaprl_core.messages import PickState
from gaprl_core.profile import Profile
from gaprl_core.ros import conversions, topics
from gaprl_perception.files import checked_intrinsics

_WAITING = 90
"""Images that may wait for their joint states, or for the live run's word on them."""
_OWN = (topics.NOTES, topics.PICK_STATE, topics.COMMAND, topics.GRASPS, topics.LOOKS)


class BagSource:
    def __init__(self, bag: Bag, options: Options, profile: Profile | None) -> None:
        self._bag, self._options = bag, options
        self._own = {t: name for t in bag.topics for name in _OWN if f"/{t}".endswith(f"/{name}")}
        notes = [topic for topic, name in self._own.items() if name == topics.NOTES]
        setup = next((n for n in map(_note, islice(bag.messages(notes), 20)) if "profile" in n), {})
        profile = profile or _recorded_profile(setup)
        self._find_depth(profile)
        self._placing = placing = self._place(profile)
        self.recording = Recording(self._all(), bag.counts[self._depth], placing.frame, profile)
        self.recording.weights = setup.get("weights")
        self.recording.remarks += [
            f"{file.name} was cut off, and is read up to there." for file in bag.cut
        ]
        self.recording.remarks.append(placing.remark)
        stamps = (image.header.stamp for _, image in islice(bag.messages([self._depth]), 2))
        self._unstamped = list(map(conversions.time_from_msg, stamps)) == [0, 0]
        if self._unstamped:
            self.recording.remarks.append("Its images have no stamps, and are timed by --fps.")
        if isinstance(placing, ByJoints):
            self.recording.profile, self.recording.kinematics = placing.profile, placing.kinematics
        if options.as_recorded:
            looks = [topic for topic, name in self._own.items() if name == topics.LOOKS]
            if not (looks and isinstance(placing, ByJoints)):
                raise InputError(f"has no {topics.LOOKS} of a live run; leave out --as-recorded")
            self.recording.shots = self._as_recorded(placing)
            self.recording.count = bag.counts[looks[0]]

    def _find_depth(self, profile: Profile | None) -> None:
        bag, options, found = self._bag, self._options, depth_topics(self._bag)
        usual = profile and (profile.camera.cloud_topic or profile.camera.depth_topic)
        found += [topic for topic in bag.of_type("PointCloud2") if topic == usual]
        lack = f"has no depth images; record a 16UC1 or 32FC1 topic (it has {_listed(bag)})"
        given = options.depth_topic or (usual if usual in found else None)
        self._depth = choose("--depth-topic", given, found, lack)
        self._first = first = bag.first(self._depth)
        self._intrinsics, self._info, self._infos = None, None, []
        if options.intrinsics:
            self._intrinsics = checked_intrinsics(options.intrinsics, shape_of(first))
            return
        given = options.info_topic
        if profile and self._depth == usual and profile.camera.info_topic in bag.topics:
            given = given or profile.camera.info_topic
        fitting = bag.of_type("CameraInfo") if given else info_topics(bag, self._depth)
        lack = f"has no camera info for {self._depth}; give --intrinsics FX FY CX CY"
        self._infos = [choose("--info-topic", given, fitting, lack)]
        self._info = bag.first(self._infos[0])

    def _place(self, profile: Profile | None) -> Still:
        bag, camera = self._bag, self._first.header.frame_id
        transforms = ByTransforms(bag, camera, self._depth)
        descriptions = [t for t in bag.of_type("String") if t.endswith("robot_description")]
        if profile and descriptions and bag.of_type("JointState"):
            usual = profile.arm.description_topic
            urdf = bag.first(usual if usual in descriptions else descriptions[0]).data
            return ByJoints(bag, profile, urdf, self._options.joint_topic, transforms.frames)
        return transforms if transforms.useful else Still(camera or "camera")

    def _read(self) -> Iterator[tuple[str, Any]]:
        """Every message, as a depth frame or under gaprl's own name for its topic."""
        placing, timeline = self._placing, self.recording.timeline
        images = count()
        own = [
            t for t, name in self._own.items() if name != topics.GRASPS or self._options.as_recorded
        ]
        for topic, message in self._bag.messages(
            {self._depth, *self._infos, *placing.topics, *own}
        ):
            name = self._own.get(topic, "")
            if topic == self._depth:
                name, message = "depth", decode(message, self._info, self._intrinsics)
                message = replace(message, scale=self._options.depth_scale or message.scale)
                if self._unstamped:
                    message = replace(message, stamp=next(images) / self._options.fps)
            elif topic in self._infos:
                self._info = message
            elif not name:
                placing.add(topic, message)
            elif name == topics.NOTES:
                timeline.on_note(_note((topic, message)))
            elif name == topics.PICK_STATE:
                timeline.on_state(message := conversions.state_from_msg(message))
            elif name == topics.COMMAND:
                timeline.on_command(conversions.command_from_msg(message))
            elif name == topics.LOOKS:
                timeline.on_look(conversions.time_from_msg(message.header.stamp), message.seconds)
            yield name, message

    def _all(self) -> Iterator[Shot]:
        waiting, pick = deque[tuple[DepthFrame, PickState | None]](), None
        for name, message in self._read():
            if name == "depth":
                waiting.append((message, pick))
            elif name == topics.PICK_STATE:
                pick = message
            while waiting:
                pose, joints = self._placing.at(waiting[0][0].stamp)
                # An image that a later one overtakes will never be covered.
                overtaken = (
                    len(waiting) > 1 and self._placing.at(waiting[-1][0].stamp)[0] is not None
                )
                if pose is None and not overtaken and len(waiting) < _WAITING:
                    break
                yield Shot(waiting[0][0], pose, joints, waiting.popleft()[1])
        yield from (Shot(frame, *self._placing.at(frame.stamp), pick) for frame, pick in waiting)

    def _as_recorded(self, placing: ByJoints) -> Iterator[Shot]:
        frames, answers = deque[DepthFrame](maxlen=_WAITING), deque[Any](maxlen=_WAITING)
        for name, message in self._read():
            if name in ("depth", topics.GRASPS):
                (frames if name == "depth" else answers).append(message)
            elif name == topics.LOOKS:
                look, stamp = conversions.look_from_msg(message), message.header.stamp
                answer = next((a for a in reversed(answers) if a.header.stamp == stamp), None)
                live = answer and conversions.detection_from_msg(answer)
                for frame in islice(
                    (f for f in reversed(frames) if f.stamp == look.joints.stamp), 1
                ):
                    yield Shot(
                        frame, placing.camera_for(look.joints), look.joints, look.pick, look, live
                    )


def _note(entry: tuple[str, Any]) -> dict[str, Any]:
    with suppress(ValueError, AttributeError):
        if isinstance(note := json.loads(entry[1].data), dict):
            return note
    return {}


def _recorded_profile(setup: dict[str, Any]) -> Profile | None:
    try:
        return Profile.model_validate(setup["profile"]) if setup else None
    except ValidationError as error:
        raise InputError("its profile cannot be read; upgrade gaprl, or give --profile") from error


def _listed(bag: Bag) -> str:
    return ", ".join(sorted(bag.topics)[:12]) + ", ..." * (len(bag.topics) > 12) or "no messages"
