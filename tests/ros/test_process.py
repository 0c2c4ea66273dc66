import subprocess
import sys

import pytest

NODE = """
import signal, sys
from gaprl_core.ros.process import run_node

def make_node():
    try:
        if sys.argv[1] == "stopped":
            signal.raise_signal(signal.SIGTERM)
    finally:
        raise RuntimeError("unable to convert")

run_node(make_node)
"""


@pytest.mark.parametrize(("state", "status"), [("stopped", 0), ("running", 1)])
def test_a_runtime_error_is_quiet_only_once_the_node_has_been_told_to_stop(state, status):
    ended = subprocess.run([sys.executable, "-c", NODE, state], capture_output=True, text=True)
    assert (ended.returncode, "Traceback" in ended.stderr) == (status, bool(status))
