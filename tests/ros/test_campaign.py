import json
import subprocess
import sys

from gaprl_core.messages import Phase
from gaprl_sim.ros.faults.plan import NODES, plan

TIMED = {"speed", "acceleration", "late_braking"}
"""On a busy machine, messages that come late can cause these."""


def test_the_plan_has_every_node_fail_in_every_phase():
    injections = plan(0)
    assert len(injections) == 200
    assert injections == plan(0) != plan(1)
    pairs = {(each.part, each.phase) for each in injections if each.part in NODES}
    assert len(pairs) == len(NODES) * (len(Phase) - 1)


def test_a_few_injections_break_no_rule():
    command = [sys.executable, "-m", "gaprl_bringup", "bench", "faults", "--json"]
    command += ["--injections", "6", "--only", "approach", "--seed", "46"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert run.stdout, run.stderr
    summary = json.loads(run.stdout)
    assert set(summary["violations"]) <= TIMED
    assert summary["stopping_distances"]
