import json
from functools import partial

import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env

from gaprl_core.errors import InputError
from gaprl_perception.log import calibration
from gaprl_perception.log.network import LocalGraspNet
from gaprl_policy import imitation
from gaprl_policy.network import PolicyNet
from gaprl_sim.bench import detect, speed
from gaprl_sim.environment import PickEnv
from gaprl_sim.train import detector, policy
from gaprl_sim.train.run import training_episode


@pytest.fixture
def env(profile):
    return PickEnv(profile, partial(training_episode, []), camera_rate=10)


@pytest.mark.filterwarnings("ignore:.*render")
def test_the_environment_passes_gymnasiums_checker(env):
    check_env(env)


def test_an_episode_ends_with_the_referees_verdict(env):
    observation, info = env.reset(seed=1)
    ended, rewards = False, []
    while not ended:
        row = info["teacher_grasp"]
        assert observation["mask"][row]
        action = {"grasp": row, "motion": info["teacher_motions"][row]}
        observation, reward, ended, _, info = env.step(action)
        rewards.append(reward)
    assert info["outcome"] == env.simulation.outcome and not observation["mask"].any()
    assert sum(rewards) == rewards[-1] == (info["outcome"] == "success")


def test_policy_training_learns_and_resumes(tmp_path, monkeypatch, capsys):
    for name, value in {"EPISODES": 1, "_CHUNK": 1, "_STEPS": 60, "_TAUGHT_ROUNDS": 1}.items():
        monkeypatch.setattr(imitation, name, value)
    options, weights = policy.Options(tmp_path, jobs=1, rounds=2), tmp_path / "policy.safetensors"

    def loss(network):
        samples = imitation.load_checkpoint(tmp_path / "round-0.safetensors", "samples")[1]
        return imitation.imitation_loss(
            network, {k: torch.from_numpy(v) for k, v in samples.items()}
        )

    with monkeypatch.context() as interrupted:
        interrupted.setattr(policy, "progress", lambda rounds, description: rounds[:1])
        policy.run(options)
    halfway = loss(PolicyNet.load(weights))
    policy.run(options)
    assert loss(PolicyNet.load(weights)) < halfway < loss(PolicyNet())
    assert "Rounds: 0/1" in capsys.readouterr().err


def test_a_folder_resumes_only_the_run_that_it_holds(tmp_path):
    policy.Options(tmp_path, jobs=1, rounds=3).prepare()
    policy.Options(tmp_path, jobs=2, rounds=3).prepare()
    with pytest.raises(InputError, match="holds a run with --rounds 3"):
        policy.Options(tmp_path, rounds=2).prepare()
    with pytest.raises(InputError, match="holds a run with train policy"):
        detector.Options(tmp_path).prepare()


def test_detector_training_writes_calibrated_weights(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(detector, "_SHARD", 2)
    monkeypatch.setattr(detector, "_CHUNK", 4)
    detector.run(detector.Options(tmp_path, jobs=1, json=True, views=2, steps=3, lifts=4))
    result = json.loads(capsys.readouterr().out)
    assert result["loss"] > 0 and sum(group["lifts"] for group in result["calibration"]) > 0
    assert (
        tuple(LocalGraspNet.load(tmp_path / "detector.safetensors").config["calibration"])
        != calibration.IDENTITY
    )


def test_calibration_recovers_the_odds():
    rng, weights = np.random.default_rng(0), np.array([0.4, 2.0, -1.0, -0.5, -0.8])
    rows = np.column_stack([rng.normal(0, 2, 20_000), np.ones(20_000), rng.random((20_000, 3))])
    held = rng.logistic(size=len(rows)) < rows @ weights
    assert calibration.fit(rows, held) == pytest.approx(weights, abs=0.15)
    for group in calibration.curve(rows @ weights, held):
        assert group["held"] == pytest.approx(group["score"], abs=0.02)


def test_bad_training_options_are_refused_before_any_work(tmp_path):
    with pytest.raises(InputError, match="--steps is 0"):
        detector.run(detector.Options(tmp_path / "run", steps=0))
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="--out"):
        policy.run(policy.Options(tmp_path / "file"))
    assert not (tmp_path / "run").exists()


def test_the_speed_benchmark_times_every_stage(capsys):
    speed.run(speed.Options(episodes=1, width=424, json=True))
    stages = (result := json.loads(capsys.readouterr().out))["stages"]
    assert set(stages) == {"perception", "plain_perception", "policy", "control"}
    assert all(0 < stage["p50_ms"] <= stage["p95_ms"] for stage in stages.values())
    assert result["perception_speedup"] == pytest.approx(
        stages["plain_perception"]["p50_ms"] / stages["perception"]["p50_ms"]
    )


def test_the_detection_benchmark_allows_one_attempt(capsys):
    detect.run(detect.Options(episodes=2, jobs=1, json=True))
    rows = json.loads(capsys.readouterr().out)["results"]
    assert [row["motion"] for row in rows] == ["static"] * 2
    assert all(row["attempts"] <= 1 for row in rows)
