"""The moves between the view and the place: through taught waypoints, or as a planner says."""

from collections import deque
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaprl_control.ik import joints_for
from gaprl_control.reasons import Reason
from gaprl_control.route import Route, distances
from gaprl_control.servo import Servo
from gaprl_core.errors import InputError
from gaprl_core.kinematics import Kinematics
from gaprl_core.poses import Array
from gaprl_core.profile import Profile

_DESCENTS = (0.1, 0.05)
"""m by which the place is approached from straight above, as far as the limits allow."""
_PLANNING = 8.0
"""s that the planner is given."""
_SAME = 0.01
"""rad by which a plan's ends may differ from those that were asked for."""


class Leg(NamedTuple):
    goal: Array
    planned: bool


class Request(NamedTuple):
    """For the planner: joint positions (J,)."""

    start: Array
    goal: Array


class Transit:
    """A chain of joint positions (N, J) runs from the view to the place."""

    def __init__(self, profile: Profile, kinematics: Kinematics, servo: Servo) -> None:
        self._profile, self._kinematics, self._servo = profile, kinematics, servo
        self._planning = profile.moveit.package is not None
        self._limited = kinematics.ranks < kinematics.ranks.max()
        self._chain: Array | None = None
        self._legs: deque[Leg] = deque()
        self._route: Route | None = None
        self._deadline = 0.0
        self.request: Request | None = None
        """The path that is being waited for."""
        self.failure: Reason | None = None

    def chain_to(self, base_from_tool: Array | None) -> Array:
        """To a pose, or to the profile's place. Raises `InputError` if it cannot be followed."""
        arm, supervisor = self._profile.arm, self._servo.supervisor
        waypoints = () if self._planning else arm.waypoints
        place: Array | None
        if base_from_tool is not None:
            name, near = "place_pose", np.array(arm.place or (arm.view, *waypoints)[-1])
            if (place := joints_for(self._kinematics, base_from_tool, near)) is None:
                raise InputError("place_pose: is out of the arm's reach; choose another")
        elif arm.place is None:
            raise InputError("arm.place: is not set; run `gaprl teach place`")
        else:
            name, place = "arm.place", np.array(arm.place)
        stops = {f"arm.waypoints[{row}]": np.array(pose) for row, pose in enumerate(waypoints)}
        for field, positions in (stops | {name: place}).items():
            if fault := supervisor.fault_at(positions, roaming=True):
                raise InputError(f"{field}: {fault.replace('arm.base_frame', 'workspace.travel')}")
        chain = np.array([arm.view, *stops.values(), self._above(place), place])
        if not self._planning and any(self._too_far(*ends) for ends in pairwise(chain)):
            raise InputError(
                f"{name}: on the way a joint turns past limits.joint_move; teach a waypoint between"
            )
        return chain

    def to_place(self, chain: Array) -> None:
        self._chain = chain
        ahead = chain[self._segment(chain) + 1 :]
        self._begin([Leg(goal, self._planning and len(ahead) > 1) for goal in ahead[:-1]])
        self._legs.append(Leg(ahead[-1], False))

    def to_view(self, from_place: bool) -> bool:
        """False if the search can go there by itself, as it does from inside the workspace."""
        chain = self._known_chain()
        segment = len(chain) - 2 if from_place else self._segment(chain)
        *stops, view = chain[segment::-1]
        self._begin([*(Leg(stop, False) for stop in stops), Leg(view, self._planning)])
        near = not self._too_far(self._servo.positions, view)
        return bool(stops) or not near or (self._planning and not self._in_workspace())

    def cancel(self) -> None:
        self._begin([])

    def on_plan(self, request: Request, path: Array) -> None:
        """`path` (N, J) is empty if there is none. An answer that comes too late is ignored."""
        if request is not self.request:
            return
        self.request = None
        if len(path) and np.isfinite(path).all() and np.abs(path[[0, -1]] - request).max() < _SAME:
            self._route = Route(self._servo, path, self._servo.time)
        else:
            self.failure = Reason.NO_PATH

    @property
    def done(self) -> bool:
        return not (self._legs or self._route or self.request or self.failure)

    def wish(self, now: float) -> tuple[Array, Array | None]:
        if self._route and self._route.done:
            self._route = None
        if self.request and now > self._deadline:
            self.failure = Reason.NO_PATH
        if self._legs and not (self._route or self.request) and self._servo.at_rest:
            self._set_out(now, self._legs.popleft())
        if self._route is None or self.failure:
            return np.zeros(6), None
        wish = self._route.wish(now)
        if self._route.blocked:
            self.failure = Reason.PATH_BLOCKED
        return wish

    def _begin(self, legs: list[Leg]) -> None:
        self._legs, self._route, self.request, self.failure = deque(legs), None, None, None

    def _set_out(self, now: float, leg: Leg) -> None:
        if leg.planned:
            self.request, self._deadline = Request(self._servo.positions, leg.goal), now + _PLANNING
        elif self._too_far(self._servo.positions, leg.goal):
            self.failure = Reason.TOO_FAR
        else:
            self._route = Route(self._servo, leg.goal[None], now)

    def _known_chain(self) -> Array:
        """The last one used. A controller that was restarted may stand on the profile's."""
        if self._chain is None:
            try:
                self._chain = self.chain_to(None)
            except InputError:
                self._chain = np.array([self._profile.arm.view] * 2)
        return self._chain

    def _segment(self, chain: Array) -> int:
        """Which of the chain's the arm is on. Anywhere over the workspace is on the first."""
        asides = distances(self._servo.positions, chain[:-1], chain[1:])
        if asides.min() < 5 * _SAME:
            return int(asides.argmin())
        # The last one is the descent, which is joined only from its top.
        return (
            0
            if self._planning or self._in_workspace()
            else int(asides[: max(len(asides) - 1, 1)].argmin())
        )

    def _in_workspace(self) -> bool:
        low, high = self._profile.workspace.bounds
        tool = self._servo.posture.base_from_tool[:3, 3]
        return bool(np.all((low <= tool) & (tool <= high)))

    def _too_far(self, start: Array, goal: Array) -> bool:
        return bool(np.abs(goal - start)[self._limited].max() > self._profile.limits.joint_move)

    def _above(self, place: Array) -> Array:
        for height in _DESCENTS:
            pose = self._kinematics.base_from_tool(place)
            pose[2, 3] += height
            above = joints_for(self._kinematics, pose, place)
            if above is not None and not self._servo.supervisor.fault_at(above, roaming=True):
                return above
        return place
