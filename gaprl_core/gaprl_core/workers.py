"""Runs independent tasks on this machine's cores, or on a Ray cluster."""

import logging
import os
import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

import psutil
from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from gaprl_core.errors import GaprlError, InputError

_MEMORY = 1e9
"""Bytes that a worker may need."""
_RETRIES = 5
"""Of a task whose worker dies."""


def local_jobs() -> int:
    """One for each core, as far as the memory goes."""
    return max(1, min(cpu_count(), int(psutil.virtual_memory().available / _MEMORY)))


@dataclass(frozen=True)
class Workers:
    jobs: int = 1
    """Processes here, if there is no cluster."""
    ray_address: str | None = None

    def map[T](self, task: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """`task`'s result for each tuple of arguments, in order, wherever it was run."""
        if self.ray_address:
            return _on_ray(self.ray_address, task, iter(calls))
        run = Parallel(self.jobs, return_as="generator", max_nbytes=None)
        return iter(run(delayed(_alone)(task, *call) for call in calls))


def _alone[T](task: Callable[..., T], *arguments: Any) -> T:
    """On one thread, as the order of a sum changes its rounding."""
    with threadpool_limits(1):
        return task(*arguments)


def _on_ray[T](
    address: str, task: Callable[..., T], calls: Iterator[tuple[Any, ...]]
) -> Iterator[T]:
    ray = _connect(address)
    remote = ray.remote(num_cpus=1, max_retries=_RETRIES)(_alone)
    # Tasks that are waiting hold their arguments, so only enough to keep the cluster busy are sent.
    ahead = 4 * max(1, int(ray.cluster_resources().get("CPU", 1)))
    pending = deque(remote.remote(task, *call) for call in islice(calls, ahead))
    try:
        while pending:
            pending.extend(remote.remote(task, *call) for call in islice(calls, 1))
            yield ray.get(pending.popleft())
    except ray.exceptions.RayError as error:
        if isinstance(cause := getattr(error, "cause", None), GaprlError):
            raise cause from error
        last = str(error).strip().splitlines()[-1]
        raise GaprlError(
            f"the Ray cluster failed ({last}); check that its nodes have this gaprl"
        ) from error
    finally:
        for waiting in pending:
            ray.cancel(waiting)


def _connect(address: str) -> Any:
    if not find_spec("ray"):
        raise InputError("--ray-address needs Ray; install gaprl's `ray` extra")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    if not ray.is_initialized():
        try:
            if address != "auto":
                # Ray itself would go on trying for many minutes.
                where = urlsplit("//" + address.rpartition("://")[2])
                socket.create_connection((where.hostname, where.port or 0), timeout=5).close()
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"--ray-address {address} does not answer; give the HOST:PORT that `ray start "
                "--head` printed"
            ) from error
    return ray
