"""What happened when, gathered as a recording is read, in memory that does not grow with it."""

from collections import defaultdict
from typing import Any

from gaprl_control.reasons import EXPLANATIONS
from gaprl_core.grasps import Grasp
from gaprl_core.messages import CartesianCommand, Phase, PickState

_POINTS = 4000
"""In a plot."""
_MISSES = {
    Phase.MOVE_FORWARD: "backed off without closing: the tool could not line up in time or in room",
    Phase.GRASP: "the fingers closed on nothing",
    Phase.RETRACT: "the object slipped out as it was lifted",
}
"""By the phase that a recovery follows."""


class Thinned[T]:
    """An even sample of all that was offered."""

    def __init__(self, most: int = _POINTS) -> None:
        self.items: list[T] = []
        self._most, self._stride, self._offered = most, 1, 0

    def wants_next(self) -> bool:
        """Call once for each item, and append it to `items` if so."""
        if len(self.items) >= self._most:
            self.items, self._stride = self.items[::2], 2 * self._stride
        self._offered += 1
        return (self._offered - 1) % self._stride == 0


class Timeline:
    def __init__(self) -> None:
        self.series: dict[tuple[str, str], Thinned[tuple[float, float | None]]] = defaultdict(
            Thinned
        )
        """Stamps and values, by plot and line."""
        self.phases: list[tuple[float, str]] = []
        self.endings: list[dict[str, Any]] = []
        self.notes: list[dict[str, Any]] = []
        self.chosen: tuple[float, Grasp] | None = None
        """The newest grasp that the live policy went for, and when."""
        self._state = PickState(0.0, 0, Phase.IDLE)

    def plot(self, plot: str, line: str, stamp: float, value: float | None) -> None:
        if (series := self.series[plot, line]).wants_next():
            series.items.append((stamp, value))

    def on_look(self, stamp: float, seconds: float) -> None:
        self.plot("Latency (ms)", "perception, live", stamp, seconds * 1000)

    def on_command(self, command: CartesianCommand) -> None:
        self.chosen = (command.stamp, command.grasp) if command.grasp else None
        if command.depth_stamp > 0 and self._state.phase is not Phase.IDLE:
            age = (command.stamp - command.depth_stamp) * 1000
            self.plot("Latency (ms)", "image to command, live", command.stamp, age)

    def on_note(self, note: dict[str, Any]) -> None:
        if "verdict" in note:
            self._end(self._state, str(note["verdict"]), "the simulator's verdict")
        elif note and note not in self.notes:
            self.notes.append(note)

    def on_state(self, state: PickState) -> None:
        before, self._state = self._state, state
        if state.phase is before.phase and state.pick == before.pick:
            return
        self.phases.append((state.stamp, state.phase.value))
        if state.phase is Phase.RECOVER and before.phase in _MISSES:
            self._end(state, "retry", _MISSES[before.phase])
        elif state.phase is Phase.IDLE and state.reason:
            self._end(
                state, state.reason, dict[str, str](EXPLANATIONS.items()).get(state.reason, "")
            )

    def _end(self, state: PickState, reason: str, cause: str) -> None:
        where = {"stamp": state.stamp, "pick": state.pick, "attempt": state.attempts}
        self.endings.append(where | {"reason": reason, "cause": cause})
