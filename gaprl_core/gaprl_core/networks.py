"""A PyTorch network that is stored as a checkpoint."""

from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from torch import nn

from gaprl_core.checkpoints import load_checkpoint, save_checkpoint
from gaprl_core.errors import InputError
from gaprl_core.poses import Array


class Network(nn.Module):
    kind: ClassVar[str]
    shipped: ClassVar[Path]
    config: dict[str, Any]
    """The arguments that build this network again."""

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """The network at `path`, or else the shipped one, ready for inference."""
        path = path or cls.shipped
        config, tensors = load_checkpoint(path, cls.kind)
        try:
            network = cls(**config)
            network.load_state_dict({name: torch.tensor(value) for name, value in tensors.items()})
        except (TypeError, RuntimeError) as error:
            message = f"{path}: its weights do not fit the {cls.kind}; give one from `gaprl train`"
            raise InputError(message) from error
        return network.eval().requires_grad_(False)

    def infer(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """What is run, and exported, once it has been trained."""
        return (self(*inputs),)

    @torch.inference_mode()
    def on_arrays(self, *arrays: Array) -> list[Array]:
        device = next(self.parameters()).device
        outputs = self.infer(*(torch.from_numpy(array).to(device) for array in arrays))
        return [output.cpu().numpy() for output in outputs]

    def to_gpu(self) -> bool:
        """Whether there is one."""
        if found := torch.cuda.is_available():
            torch.backends.cudnn.allow_tf32 = False  # So that it agrees with the CPU.
            self.cuda()
        return found

    def save(self, path: Path) -> None:
        """Half precision halves the file, and is widened again on loading."""
        tensors = {k: v.half().contiguous().cpu().numpy() for k, v in self.state_dict().items()}
        save_checkpoint(path, self.kind, self.config, tensors)
