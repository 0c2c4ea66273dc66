"""Whether the arm may move at all."""

from gaprl_control.reasons import EXPLANATIONS, Reason

_LATCHING = (
    Reason.TRACKING_ERROR,
    Reason.JOINT_JUMP,
    Reason.WRIST_FORCE,
    Reason.PROTECTIVE_STOP,
    Reason.PROGRAM_STOPPED,
)
"""After these, a person should look at the cell before it moves again."""


class Interlock:
    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        """False in a dry run."""
        self.halt: Reason | None = None
        """Why the robot itself stands still, as its driver reports now."""
        self.fault: Reason | None = None
        """The first latching reason since the last reset."""

    def note(self, reason: Reason) -> None:
        if self.fault is None and reason in _LATCHING:
            self.fault = reason

    def reset(self) -> None:
        """Clear the fault, unless the robot still stands for it."""
        if self.halt is None:
            self.fault = None

    @property
    def hindrance(self) -> str | None:
        """What must be done before the arm may move, besides enabling it."""
        if self.halt is not None:
            return EXPLANATIONS[self.halt] + ", then run `gaprl reset`" * bool(self.fault)
        if self.fault is not None:
            return f"{self.fault} is latched; look at the cell, then run `gaprl reset`"
        return None
