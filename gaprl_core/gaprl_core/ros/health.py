"""A node's entry on /diagnostics."""

import math
import time
from collections import Counter

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

_RECENT = 2.0
"""s for which a warning colours the status."""


class Health:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        """Events since the last status, which gives them as rates."""
        self.values: dict[str, object] = {}
        self.error = ""
        """What keeps the node from working, until it is cleared."""
        self._warning, self._warned = "", -math.inf
        self._since = time.monotonic()

    def warn(self, text: str) -> None:
        self._warning, self._warned = text, time.monotonic()

    def status(self, name: str) -> DiagnosticStatus:
        seconds, self._since = (now := time.monotonic()) - self._since, now
        rates = {f"{key} (Hz)": f"{count / seconds:.1f}" for key, count in self.counts.items()}
        self.counts = Counter(dict.fromkeys(self.counts, 0))
        level, message = DiagnosticStatus.OK, "running"
        if self.error:
            level, message = DiagnosticStatus.ERROR, self.error
        elif now - self._warned < _RECENT:
            level, message = DiagnosticStatus.WARN, self._warning
        values = [KeyValue(key=k, value=str(v)) for k, v in (rates | self.values).items()]
        return DiagnosticStatus(
            level=level, name=name, message=message, hardware_id="gaprl", values=values
        )
