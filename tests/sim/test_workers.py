"""A Ray cluster on loopback gives what local processes give, though a worker is killed."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest

from gaprl_core.errors import InputError
from gaprl_core.workers import Workers

LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
HEAD = """
import ray, sys
cluster = ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=10**8)
print(cluster.address_info["gcs_address"], flush=True)
sys.stdin.read()
ray.shutdown()
"""


def bench(*arguments):
    command = [sys.executable, "-m", "gaprl_bringup", "bench", "grasp", "--episodes", "3", "--json"]
    return subprocess.Popen(
        [*command, *arguments], stdout=subprocess.PIPE, env=os.environ | LOOPBACK
    )


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed():
    pytest.importorskip("ray")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HEAD], env=os.environ | LOOPBACK, **pipes) as head:
        address, cluster = head.stdout.readline().strip(), psutil.Process(head.pid)
        assert address.startswith("127.0.0.1:")
        remote, busy = bench("--ray-address", address), None
        while busy is None:
            assert remote.poll() is None, "no worker was seen at work"
            time.sleep(0.05)
            workers = (p for p in cluster.children(True) if p.name().startswith("ray::_alone"))
            busy = next(workers, None)
        sockets = [each for p in cluster.children(True) for each in p.net_connections()]
        assert all(s.laddr.ip.endswith("127.0.0.1") for s in sockets if s.status == "LISTEN")
        busy.kill()
        output = remote.communicate(timeout=300)[0]
    assert json.loads(output) == json.loads(bench("--jobs", "1").communicate(timeout=300)[0])


@pytest.mark.parametrize("address", ["127.0.0.1", "127.0.0.1:port"])
def test_a_wrong_address_is_refused_at_once(address):
    pytest.importorskip("ray")
    with pytest.raises(InputError, match="--ray-address"):
        list(Workers(ray_address=address).map(abs, [(1,)]))
