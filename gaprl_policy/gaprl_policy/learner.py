"""Stable-Baselines3's SAC on our networks, with GAP-RL's auxiliary losses added."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import Env, spaces
from stable_baselines3 import SAC
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.sac.policies import Actor, MultiInputPolicy
from torch import Tensor, nn
from torch.nn import functional

from gaprl_core.checkpoints import load_checkpoint, save_checkpoint
from gaprl_policy.encoders import Batch, Encoder
from gaprl_policy.network import SPREAD, PolicyNet
from gaprl_policy.rollouts import Samples

_KIND = "SAC state"
_GIVEN = ("poses", "traits", "mask", "state", "cloud", "grasp", "goal", "stage")
"""What the replay buffer holds of a decision. The last two are only ever targets."""
_ACTIONS = spaces.Box(-1, 1, (7,))
_DISCOUNT = 0.98
"""For each of GAP-RL's steps."""
_CAPACITY = 200_000
_BATCH = 128
_CRITIC_RATE = 5e-4
_SAMPLE = 2000
"""Decisions on which the squashing is measured."""
_UNIT_ENTROPY = np.sqrt(2 * np.pi * np.e)


class Learner:
    """Trains `network` in place. `stride` decisions make one step, and `example` has some."""

    def __init__(self, network: PolicyNet, example: Samples, stride: int) -> None:
        self._network, self._stride = network, stride
        env = Env[Any, Any]()
        boxes = [(key, spaces.Box(-100, 100, example[key].shape[1:] or (1,))) for key in _GIVEN]
        env.observation_space, env.action_space = spaces.Dict(boxes), _ACTIONS
        self._sac = sac = _Sac(
            _Policy,
            env,
            buffer_size=_CAPACITY,
            tau=0.02,
            gamma=_DISCOUNT,
            ent_coef="auto_0.001",
            policy_kwargs={"network": network},
        )
        sac.set_logger(Logger(None, []))
        self.device = sac.device
        # Squashing takes several nats from a policy that moves fast, which the target allows for.
        start = {key: torch.from_numpy(example[key][:_SAMPLE]).to(sac.device) for key in _GIVEN}
        slopes = 1 - sac.actor(start, deterministic=True) ** 2
        sac.target_entropy = (slopes * SPREAD * _UNIT_ENTROPY + 1e-7).log().sum(1).mean().item()
        self.auxiliary = 1.0
        """The weight of the stage and goal losses."""
        self.actor_term: Callable[[], Tensor] | None = None
        """A further loss for the actor."""
        sac.actor.optimizer.register_step_pre_hook(partial(self._add_gradients, sac.actor))
        sac.critic.optimizer.register_step_pre_hook(partial(self._add_gradients, sac.critic))

    def remember(self, samples: Samples) -> None:
        """Adds whole episodes to the replay buffer."""
        buffer, ends = self._sac.replay_buffer, np.flatnonzero(samples["last"]) + 1
        assert buffer is not None
        actions = samples["motion"] / self._network.units
        for row, end in enumerate(np.repeat(ends, np.diff(ends, prepend=0)).tolist()):
            stop = min(row + self._stride, end)
            now, later = ({k: samples[k][[at]] for k in _GIVEN} for at in (row, min(stop, end - 1)))
            reward = samples["reward"][row:stop].sum(keepdims=True)
            buffer.add(now, later, actions[[row]], reward, np.array([stop == end]), [{}])  # type: ignore[arg-type]

    def learn(self, steps: int, actor_rate: float, seed: int) -> dict[str, float]:
        """Returns the mean losses."""
        self._sac.set_random_seed(seed)
        self._optimisers["actor"].param_groups[0]["lr"] = actor_rate
        self._optimisers["critic"].param_groups[0]["lr"] = _CRITIC_RATE
        self._sac.logger.dump()  # Clears the last round's means.
        self._sac.train(steps, _BATCH)
        return {k.partition("/")[2]: float(v) for k, v in self._sac.logger.name_to_value.items()}

    def save(self, path: Path, rounds: int) -> None:
        """The library's own format would need unpickling."""
        tensors = dict(self._tensors)
        for name, optimiser in self._optimisers.items():
            for index, state in optimiser.state_dict()["state"].items():
                tensors |= {f"{name}/{index}/{key}": value for key, value in state.items()}
        arrays = {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}
        save_checkpoint(path, _KIND, {"rounds": rounds}, arrays)

    def load(self, path: Path) -> int:
        """Returns the rounds that had been done."""
        config, arrays = load_checkpoint(path, _KIND)
        for name, tensor in self._tensors.items():
            tensor.data.copy_(torch.tensor(arrays.pop(name)))
        states = {name: each.state_dict() for name, each in self._optimisers.items()}
        for name, array in arrays.items():
            owner, index, key = name.split("/")
            states[owner]["state"].setdefault(int(index), {})[key] = torch.tensor(array)
        for name, optimiser in self._optimisers.items():
            optimiser.load_state_dict(states[name])
        return int(config["rounds"])

    @property
    def _tensors(self) -> dict[str, Any]:
        return {**self._sac.policy.state_dict(), "entropy": self._sac.log_ent_coef}

    @property
    def _optimisers(self) -> dict[str, Any]:
        sac = self._sac
        entropy = sac.ent_coef_optimizer
        return {"actor": sac.actor.optimizer, "critic": sac.critic.optimizer, "entropy": entropy}

    def _add_gradients(self, model: Any, *_: object) -> None:
        """Runs between the library's backward pass and its step, so that the losses add up."""
        batch = self._sac.replay_buffer.sample(_BATCH // 4).observations  # type: ignore[union-attr]
        extractor = model.features_extractor
        with torch.enable_grad():
            loss = auxiliary_loss(extractor.heads(extractor(batch)), batch)  # type: ignore[arg-type]
            self._sac.logger.record_mean("train/auxiliary_loss", loss.item())
            loss = self.auxiliary * loss
            if self.actor_term and model is self._sac.actor:
                loss = loss + self.actor_term()
            loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)


def auxiliary_loss(outputs: Tensor, batch: Batch) -> Tensor:
    """`outputs` (B, 13) are four stages' logits, then the goal's position and x and z axes."""
    stage = functional.binary_cross_entropy_with_logits(outputs[:, :4], batch["stage"])
    position, axes = outputs[:, 4:7], functional.normalize(outputs[:, 7:].view(-1, 2, 3), dim=2)
    goal = batch["goal"]
    # A half turn is the same grasp.
    agreement = (axes[:, 0] * goal[..., 0]).sum(1).abs() + (axes[:, 1] * goal[..., 2]).sum(1)
    return stage + ((position - goal[..., 3]).norm(dim=1) + 2 - agreement).mean()


def _of_grasp(each: Tensor, batch: Batch) -> Tensor:
    return each.take_along_dim(batch["grasp"].long().view(-1, 1, 1), 1)[:, 0]


class _ActorFeatures(nn.Module):
    def __init__(self, network: PolicyNet) -> None:
        super().__init__()
        self.network, self.heads = network, nn.Linear(network.config["width"], 13)

    def forward(self, batch: Batch) -> Tensor:
        return self.network.trunk(_of_grasp(self.network(batch)[1], batch))


class _CriticFeatures(BaseFeaturesExtractor):
    """Its own GraspGroupNet's view of the set, and of the grasp that was chosen."""

    def __init__(self, space: spaces.Space, points: int, width: int) -> None:
        super().__init__(space, 2 * width)
        self.encoder, self.heads = Encoder("ggn", points, width), nn.Linear(2 * width, 13)

    def forward(self, batch: Batch) -> Tensor:
        each, every = self.encoder(batch)
        return torch.cat([every, _of_grasp(each, batch)], 1)


class _Policy(MultiInputPolicy):
    def __init__(self, *spaces_and_rate: Any, network: PolicyNet, **options: Any) -> None:
        self._networks = [network]  # A module cannot be an attribute yet.
        sizes = {key: network.config[key] for key in ("points", "width")}
        options |= {"features_extractor_class": _CriticFeatures, "features_extractor_kwargs": sizes}
        options["net_arch"] = {"pi": [], "qf": [2 * sizes["width"]] * 2}
        super().__init__(*spaces_and_rate, **options)

    def make_actor(self, features_extractor: BaseFeaturesExtractor | None = None) -> Actor:
        network = self._networks[0]
        features, width = _ActorFeatures(network), network.config["width"]
        actor = Actor(self.observation_space, _ACTIONS, [], features, width)
        actor.mu = network.mean
        actor.log_std = nn.Sequential(network.log_spread, network.cap)  # type: ignore[assignment]
        return actor.to(self.device)


class _Sac(SAC):
    def _update_learning_rate(self, optimizers: object) -> None:
        """The library would give the actor and the critics one rate."""
