"""The four nodes as child processes."""

import ctypes
import json
import select
import signal
import subprocess
import sys
from collections.abc import Generator, Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import psutil

from gaprl_core.errors import GaprlError
from gaprl_sim.ros.isolation import isolated_environment, remove_abandoned, shared_memory

Process = subprocess.Popen[str]

STAGES = {
    "perception": "gaprl_perception.node",
    "policy": "gaprl_policy.node",
    "controller": "gaprl_control.node",
}
_POLL = 0.2
"""s between looks at whether the nodes are alive."""
_GRACE = 5.0
"""s that a node is given to stop before it is killed."""
_PR_SET_PDEATHSIG = 1
_STDERR = 2


def run_graph(
    profile: Path, settings: Mapping[str, Any], bag: Path | None = None
) -> Generator[dict[str, Any], None, None]:
    """Yield the simulator's record of each episode. Closing the generator stops the nodes."""
    nodes: dict[str, Process] = {}
    with isolated_environment() as environment, ExitStack() as cleanup:
        cleanup.callback(stop_nodes, nodes, shared_memory())
        for name in STAGES:
            nodes[name] = start_stage(name, profile, environment)
        if bag:
            recording = {"profile": str(profile), "use_sim_time": True, "bag": str(bag)}
            nodes["recorder"] = start_node("gaprl_bringup.recorder.node", recording, environment)
        # As text, which the node converts: a ROS integer cannot hold every seed.
        given = {key: str(value) for key, value in settings.items() if value is not None}
        parameters = {"profile": str(profile), **given}
        nodes["simulator"] = start_node("gaprl_sim.node", parameters, environment, subprocess.PIPE)
        records = nodes["simulator"].stdout
        assert records is not None
        while True:
            ready = select.select([records], [], [], _POLL)[0]
            if ready and (line := records.readline()):
                yield json.loads(line) | {"memory": memory(nodes, STAGES)}
            elif ready:
                raise _ended("simulator", nodes["simulator"].wait())
            for name, process in nodes.items():
                if name != "simulator" and (status := process.poll()) is not None:
                    raise _ended(name, status)


def memory(nodes: Mapping[str, Process], names: Iterable[str]) -> dict[str, float]:
    """Each of those nodes' resident size, in MB."""
    return {name: psutil.Process(nodes[name].pid).memory_info().rss / 1e6 for name in names}


def start_stage(
    name: str, profile: Path, environment: Mapping[str, str], remap: str | None = None
) -> Process:
    # Perception goes by its inputs' stamps, so following the clock would be wasted work.
    parameters = {"profile": str(profile), "use_sim_time": name != "perception"}
    return start_node(STAGES[name], parameters, environment, _STDERR, remap)


def start_node(
    module: str,
    parameters: Mapping[str, Any],
    environment: Mapping[str, str],
    stdout: int = _STDERR,
    remap: str | None = None,
) -> Process:
    command = [sys.executable, "-P", "-m", module, "--ros-args", "--log-level", "warn"]
    command += ["--disable-external-lib-logs"]
    command += ["-r", remap] if remap else []
    for key, value in parameters.items():
        command += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
    prctl = ctypes.CDLL(None).prctl

    def tie_to_parent() -> None:
        prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
        # The terminal signals the nodes too, and they have no handlers until they have imported.
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)

    return subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        text=True,
        preexec_fn=tie_to_parent,
    )


def _ended(name: str, status: int) -> GaprlError:
    if status < 0:
        return GaprlError(f"the {name} node was killed by signal {-status}")
    cause = "failed; see its message above" if status else "was stopped from outside"
    return GaprlError(f"the {name} node {cause}")


def stop_nodes(nodes: Mapping[str, Process], older: set[Path], crashed: bool = False) -> None:
    """End the nodes, and clear up after any that crashed. `older` shared memory is not theirs."""
    for process in nodes.values():
        process.terminate()
        process.send_signal(signal.SIGCONT)
    for process in nodes.values():
        with process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE)
            process.kill()
    # SIGTERM is fatal only to a node that has not joined the graph yet.
    if crashed or any(p.returncode < 0 and p.returncode != -signal.SIGTERM for p in nodes.values()):
        remove_abandoned(shared_memory() - older)
