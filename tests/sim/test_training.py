import json
from functools import partial

import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from gaprl_bringup.presets import with_preset
from gaprl_core.checkpoints import load_checkpoint
from gaprl_core.errors import InputError
from gaprl_perception.log import calibration
from gaprl_perception.log.network import LocalGraspNet
from gaprl_policy.imitation import imitation_loss
from gaprl_policy.network import PolicyNet
from gaprl_sim.bench import detect, speed
from gaprl_sim.environment import PickEnv
from gaprl_sim.episodes import Scenario
from gaprl_sim.reward import staged_reward
from gaprl_sim.train import detector, policy
from gaprl_sim.train.cells import training_trial


@pytest.fixture
def env(profile):
    return PickEnv(profile, partial(training_trial, []), camera_rate=10)


@pytest.mark.filterwarnings("ignore:.*render")
def test_the_environment_passes_gymnasiums_checker(env):
    check_env(env)


def test_an_episode_ends_with_the_referees_verdict(profile):
    env = PickEnv(profile, lambda cell, index: (cell, Scenario(motion="static").episode(1)), 10)
    observation, info = env.reset(seed=1)
    ended, rewards, stages = False, [], []
    while not ended:
        row = info["teacher_grasp"]
        assert observation["mask"][row]
        assert np.isclose(observation["poses"], info["goal"], atol=1e-5).all((1, 2)).any()
        action = {"grasp": row, "motion": info["teacher_motions"][row]}
        observation, reward, ended, _, info = env.step(action)
        rewards.append(reward), stages.append(info["stage"])
    assert info["outcome"] == "success" and not observation["mask"].any()
    assert rewards[0] < rewards[-2] < 0 and sum(rewards) > -env.simulation.time
    assert stages[0][1:].sum() == 0 and stages[-1][2:].all()


def test_a_failure_costs_more_than_any_approach(profile):
    env = PickEnv(profile, lambda cell, index: (cell, Scenario(motion="static").episode(1)), 10)
    env.reset(seed=1)
    env.step(action := {"grasp": 0, "motion": np.zeros(7)})
    advance = env.simulation.advance
    env.simulation.advance = lambda: env.simulation.give_up("pressed") or advance()
    assert env.step(action)[1:3] == (pytest.approx(-10, abs=0.01), True)


@pytest.mark.parametrize(("preset", "rate"), [("paper", 5), ("default", 50)])
def test_every_step_is_rewarded_at_any_rate(profile, preset, rate):
    profile = with_preset(profile, preset).changed(policy={"rate": rate})
    episode = Scenario(motion="static").episode(1)
    env = PickEnv(profile, lambda cell, index: (cell, episode), policy._CAMERA_RATE)
    env.reset(seed=1)
    for _ in range(6):
        _, reward, ended, _, _ = env.step({"grasp": 0, "motion": np.zeros(7)})
        assert -1.3 / rate < reward < -0.2 / rate and not ended


def test_the_staged_reward_is_gap_rls():
    far, there = 3 * (1 - np.tanh(2.5)), 3 * (1 - np.tanh(0.05))
    assert staged_reward(0.9, 0.7, False, None) == pytest.approx(far)
    assert staged_reward(0.0, 0.0, True, None) == pytest.approx(1.5 + there)
    assert staged_reward(0.0, 0.0, True, 0.0) == pytest.approx(4 + there)


def test_training_draws_many_cells_within_the_profiles_limits(profile):
    cells, episodes = zip(*(training_trial([], profile, k) for k in range(40)), strict=True)
    for values in (
        [cell.workspace.support for cell in cells],
        [cell.calibration.position[1] for cell in cells],
        [cell.arm.view[0] for cell in cells],
        [cell.limits.speed for cell in cells],
        [episode.latency for episode in episodes],
    ):
        assert np.ptp(values) > 0.02
    assert max(cell.limits.speed for cell in cells) == profile.limits.speed
    for cell, episode in zip(cells, episodes, strict=True):
        assert cell.perception.handover == (episode.motion.name == "handover")


def test_policy_training_learns_resumes_and_logs(tmp_path, monkeypatch, capsys):
    options = policy.Options(tmp_path, jobs=1, rounds=2, sac_rounds=2, episodes=1, steps=40)

    def loss(network):
        samples = load_checkpoint(tmp_path / "episodes-0.safetensors", "samples")[1]
        return imitation_loss(network, {k: torch.from_numpy(v) for k, v in samples.items()})

    def killed(rounds, description):
        yield rounds[0]
        raise KeyboardInterrupt

    with monkeypatch.context() as interrupted, pytest.raises(KeyboardInterrupt):
        interrupted.setattr(policy, "progress", killed)
        policy.run(options)
    policy.run(options)
    assert "Imitation: 0/1" in capsys.readouterr().err
    imitated, final = (
        PolicyNet.load(tmp_path / f"{n}.safetensors") for n in ("imitated", "policy")
    )
    assert loss(imitated) < loss(PolicyNet()) and not torch.equal(
        imitated.mean.bias, final.mean.bias
    )
    tags = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Tags()["scalars"]
    assert {"imitation/loss", "sac/critic_loss", "sac/auxiliary_loss", "sac/success"} <= set(tags)


def test_a_folder_resumes_only_the_run_that_it_holds(tmp_path):
    policy.Options(tmp_path, jobs=1, rounds=3).prepare()
    policy.Options(tmp_path, jobs=2, rounds=3).prepare()
    with pytest.raises(InputError, match="holds a run with --rounds 3"):
        policy.Options(tmp_path, rounds=2).prepare()
    with pytest.raises(InputError, match="holds a run with train policy"):
        detector.Options(tmp_path).prepare()


def test_detector_training_writes_calibrated_weights(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(detector, "_SHARD", 2)
    monkeypatch.setattr(detector, "_CHUNK", 1)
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
    assert set(stages) == {
        "perception",
        "plain_perception",
        "policy",
        "control",
        "image_to_command",
    }
    assert all(0 < stage["p50_ms"] <= stage["p95_ms"] for stage in stages.values())
    assert result["perception_speedup"] == pytest.approx(
        stages["plain_perception"]["p50_ms"] / stages["perception"]["p50_ms"]
    )


def test_the_detection_benchmark_allows_one_attempt(capsys):
    detect.run(detect.Options(episodes=2, jobs=1, json=True))
    rows = json.loads(capsys.readouterr().out)["results"]
    assert [row["motion"] for row in rows] == ["static"] * 2
    assert all(row["attempts"] <= 1 for row in rows)
