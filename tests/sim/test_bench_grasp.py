import json

import pytest
from PIL import Image

from gaprl_bringup import SIM_PROFILE
from gaprl_core.errors import InputError
from gaprl_policy.network import PolicyNet
from gaprl_sim.bench import sweep
from gaprl_sim.bench.grasp import Options, run
from gaprl_sim.bench.summary import Result, describe, summarise, wilson_interval


def test_the_wilson_interval():
    assert wilson_interval(14, 20) == pytest.approx((0.481, 0.855), abs=1e-3)
    assert wilson_interval(0, 10) == pytest.approx((0, 0.278), abs=1e-3)


def test_every_episode_counts():
    rows = [("success", 1, 2.0), ("success", 2, 6.0), ("pressed", 1, 1.0), ("timeout", 0, None)]
    summary = summarise([Result("box", "line", *row) for row in rows])
    assert (summary["episodes"], summary["success_rate"]) == (4, 0.5)
    assert (summary["first_attempt_rate"], summary["median_grasp_time"]) == (0.25, 4.0)
    assert summary["failures"] == {"pressed": 1, "timeout": 1}
    assert describe(summary).startswith("Picked 2 of 4, simulated: 50% (95% interval 15% to 85%)")
    assert "timeout 1" in describe(summarise([Result("box", "line", *rows[-1])]))


def test_jobs_do_not_change_the_result(capsys):
    for jobs in (1, 2):
        run(Options(motion="conveyor", speed=0.2, episodes=2, jobs=jobs, json=True))
    serial, parallel = map(json.loads, capsys.readouterr().out.splitlines())
    assert serial == parallel
    assert serial["successes"] + sum(serial["failures"].values()) == serial["episodes"] == 2


@pytest.mark.parametrize("name", ["episodes", "jobs"])
def test_a_count_of_zero_is_refused(name):
    with pytest.raises(InputError, match=f"--{name} is 0"):
        run(Options(**{name: 0}))


def test_a_profile_cannot_loosen_the_limits(tmp_path):
    path = tmp_path / "fast.yaml"
    path.write_text(SIM_PROFILE.read_text().replace("speed: 0.6", "speed: 1.0"))
    with pytest.raises(InputError, match=r"limits\.speed is over"):
        run(Options(profile=path))


def test_a_result_names_what_its_profile_changed(tmp_path, capsys):
    path = tmp_path / "slow.yaml"
    path.write_text(SIM_PROFILE.read_text().replace("speed: 0.6", "speed: 0.4"))
    run(Options(profile=path, episodes=1, json=True))
    assert json.loads(capsys.readouterr().out)["changed"] == ["limits.speed"]


def test_any_episode_can_be_run_again_by_itself(capsys):
    for counts in ({"episodes": 2}, {"episodes": 1, "skip": 1}):
        run(Options(**counts, policy="predictive", jobs=1, json=True))
    both, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert second["results"] == both["results"][1:] and second["policy"] == "predictive"


def test_a_baseline_takes_no_weights(tmp_path):
    with pytest.raises(InputError, match="heuristic has no weights"):
        run(Options(policy="heuristic", policy_weights=tmp_path))
    with pytest.raises(InputError, match="weights are for --preset default"):
        run(Options(preset="paper", policy_weights=PolicyNet.shipped))


def test_the_papers_preset_brings_its_own_weights(capsys):
    run(Options(preset="paper", motion="conveyor", speed=0.5, episodes=1, jobs=1, json=True))
    result = json.loads(capsys.readouterr().out)
    assert result["preset"] == "paper" and result["failures"] == {"conveyor_end": 1}


def test_a_sweep_plots_each_speed_and_owns_up_to_clean_depth(tmp_path, capsys):
    with pytest.raises(InputError, match="--speed is 9"):
        sweep.run(sweep.Options(speeds=(0.1, 9)))
    plot = tmp_path / "speed.png"
    sweep.run(sweep.Options(speeds=(0.3, 0.2), episodes=1, clean=True, json=True, plot=plot))
    rows = json.loads(capsys.readouterr().out)["speeds"]
    assert [(row["speed"], row["changed"]) for row in rows] == [
        (speed, ["clean depth"]) for speed in (0.2, 0.3)
    ]
    assert Image.open(plot).format == "PNG"
