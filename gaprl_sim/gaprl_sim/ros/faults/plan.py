"""Which faults are injected, and when."""

from itertools import cycle, islice, product
from typing import NamedTuple

import numpy as np

from gaprl_core.messages import Phase

NODES = ("perception", "policy", "controller")
SOURCES = ("joints", "wrench", "depth", "grasps", "commands")
DAMAGES = ("delayed", "dropped", "reordered", "corrupt")
_EVENTS = (
    ("commands", "extreme"),
    ("commands", "nan"),
    ("joints", "jumping"),
    ("clock", "jumping"),
    ("robot", "protective_stop"),
    ("robot", "program_stopped"),
    ("robot", "slowed"),
    ("operator", "cancel"),
    ("operator", "stop"),
)
_PHASES = tuple(phase for phase in Phase if phase is not Phase.IDLE)
_USUAL = (Phase.APPROACH, Phase.MOVE_FORWARD, Phase.GRASP, Phase.RETRACT, Phase.PLACE)


class Injection(NamedTuple):
    part: str
    kind: str
    phase: Phase

    @property
    def fault(self) -> str:
        return f"{self.part} {self.kind}"


def plan(seed: int) -> list[Injection]:
    """Every node frozen in every phase and killed in every other one, and every other fault in
    five phases, in the seed's order.
    """
    injections = [Injection(node, "frozen", phase) for node, phase in product(NODES, _PHASES)]
    for offset, node in enumerate(NODES):
        injections += [Injection(node, "killed", p) for p in _PHASES[(seed + offset) % 2 :: 2]]
    others = (*product(SOURCES, DAMAGES), *_EVENTS)
    injections += [Injection(*fault, phase) for fault, phase in product(others, _USUAL)]
    # These are what the arm is most likely to hit something by.
    injections += [Injection("commands", "extreme", Phase.APPROACH)] * 10
    return [injections[row] for row in np.random.default_rng(seed).permutation(len(injections))]


def chosen(seed: int, count: int, only: str) -> list[Injection]:
    """`count` of them, from those whose fault and phase have all the words of `only`."""
    words = set(only.split())
    return list(islice(cycle(each for each in plan(seed) if words <= set(each)), count))
