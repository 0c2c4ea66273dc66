"""Gradient descent that can be killed and resumed. Only trainers import this."""

from pathlib import Path

import torch
from torch import Tensor, nn

from gaprl_core.checkpoints import load_checkpoint, save_checkpoint

_KIND = "training state"
_WARM_UP = 200
"""Steps."""


class Optimiser:
    """AdamW over `steps` steps, on a GPU if there is one. Resumes from `path` if that exists."""

    def __init__(self, network: nn.Module, path: Path, steps: int, rate: float) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.done = 0
        self._network, self._path = network.to(self.device), path
        self._steps, self._rate = steps, rate
        self._adam = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
        if path.exists():
            config, tensors = load_checkpoint(path, _KIND)
            self.done = config["done"]
            for name, weight in network.named_parameters():
                weight.data.copy_(torch.tensor(tensors[name]))
                if f"{name}/step" not in tensors:  # No loss has reached it.
                    continue
                self._adam.state[weight] = {
                    "step": torch.tensor(float(self.done), device=self.device),
                    **{
                        key: torch.empty_like(weight).copy_(torch.tensor(tensors[f"{name}/{key}"]))
                        for key in ("exp_avg", "exp_avg_sq")
                    },
                }

    def step(self, loss: Tensor) -> None:
        """The rate rises, holds for half the run, and then falls to nothing."""
        self.done += 1
        share = min(self.done / _WARM_UP, 1, 2 * (1 - (self.done - 1) / self._steps))
        self._adam.param_groups[0]["lr"] = self._rate * share
        self._adam.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        self._adam.step()

    def save(self) -> None:
        tensors: dict[str, Tensor] = {}
        for name, weight in self._network.named_parameters():
            tensors[name] = weight.detach()
            tensors |= {f"{name}/{key}": value for key, value in self._adam.state[weight].items()}
        arrays = {name: value.contiguous().cpu().numpy() for name, value in tensors.items()}
        save_checkpoint(self._path, _KIND, {"done": self.done}, arrays)
