"""Keeps a simulated graph apart from every other, and clears up after it."""

import fcntl
import os
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gaprl_core.errors import GaprlError

_DOMAINS = range(215, 231)
"""Valid on Linux, and far from the 0 to 101 that ROS recommends for robots."""
_MIDDLEWARE = ("ROS_", "RMW_", "FASTRTPS_", "FASTDDS_")


@contextmanager
def isolated_environment() -> Iterator[dict[str, str]]:
    """This environment, on loopback and a domain that is neither the caller's nor another run's."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(_MIDDLEWARE)}
    environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    environment["RMW_IMPLEMENTATION"] = "rmw_fastrtps_cpp"
    for domain in map(str, _DOMAINS):
        with socket.socket(socket.AF_UNIX) as lock:
            if domain != os.environ.get("ROS_DOMAIN_ID") and _claim(lock, domain):
                yield environment | {"ROS_DOMAIN_ID": domain}
                return
    raise GaprlError("every DDS domain kept for the simulator is taken; wait for a demo to end")


def _claim(lock: socket.socket, domain: str) -> bool:
    # An abstract address belongs to the whole machine, and is freed however its holder ends.
    with suppress(OSError):
        lock.bind(f"\0gaprl-domain-{domain}")
        return True
    return False


def shared_memory() -> set[Path]:
    """The files of Fast DDS, whoever owns them."""
    return set(Path("/dev/shm").glob("fastrtps_*"))


def remove_abandoned(files: Iterable[Path]) -> None:
    """Remove those of `shared_memory` whose owner has died.

    `fastdds shm clean` would miss a port whose lock file a surviving node has removed.
    """
    for file in files:
        name = file.name.removesuffix("_el").removesuffix("_sl")
        # An owner holds an exclusive or a shared lock for as long as it lives.
        with suppress(BlockingIOError, PermissionError):
            for kind in ("_el", "_sl"):
                with suppress(FileNotFoundError), file.with_name(name + kind).open() as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            file.unlink(missing_ok=True)
            file.with_name(f"sem.{name}_mutex").unlink(missing_ok=True)
