"""What the training commands have in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import torch

from gaprl_bringup.console import progress
from gaprl_core.checkpoints import load_checkpoint, save_checkpoint
from gaprl_core.errors import InputError
from gaprl_core.poses import Array
from gaprl_core.workers import Workers
from gaprl_sim.folder import load_items
from gaprl_sim.item import Item
from gaprl_sim.options import WorkerOptions, check_counts

SPLIT = "seen"
"""The only split that is trained on."""
_INCIDENTAL = ("out", "jobs", "ray_address", "json", "bf16")


@dataclass(frozen=True)
class RunOptions(WorkerOptions):
    out: Path
    objects: Path | None = None
    """A folder of meshes, whose `seen` split is trained on beside procedural objects."""
    json: bool = False
    """Print JSON."""

    def prepare(self) -> list[Item]:
        """Checks the options and makes the folder. Returns the scanned objects."""
        counts = {name: value for name, value in vars(self).items() if type(value) is int}
        check_counts(**{k: v for k, v in counts.items() if v or k not in ("sac_rounds", "seed")})
        scans = load_items(self.objects, SPLIT) if self.objects else []
        try:
            self.out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"--out {self.out}: {error.strerror}; give a folder") from error
        self._claim()
        torch.set_num_threads(self.workers().jobs)
        return scans

    def _claim(self) -> None:
        """What is in the folder was made with one set of options, and resumes with no other."""
        values = {k: v for k, v in vars(self).items() if k not in _INCIDENTAL}
        lines = [type(self).__module__.removeprefix("gaprl_sim.").replace(".", " ")]
        lines += [f"--{k} {v.resolve() if isinstance(v, Path) else v}" for k, v in values.items()]
        if not (record := self.out / "options.txt").exists():
            record.write_text("\n".join(lines))
        if changed := [line for line in record.read_text().splitlines() if line not in lines]:
            raise InputError(f"--out {self.out} holds a run with {changed[0]}; give another folder")

    def make_files(
        self,
        description: str,
        name: str,
        count: int,
        make: Callable[[int], Mapping[str, Array]],
        here: bool = False,
    ) -> list[dict[str, Array]]:
        """What `make` gives for each number, kept in files so that it is made only once.

        Tasks that read the folder must run `here`, as a cluster's nodes need not have it.
        """
        paths = [self.out / f"{name}-{k}.safetensors" for k in range(count)]
        missing = [k for k, path in enumerate(paths) if not path.exists()]
        workers = Workers(self.workers().jobs) if here else self.workers()
        made = progress(workers.map(make, zip(missing)), description, len(missing))
        for k, tensors in zip(missing, made, strict=True):
            save_checkpoint(paths[k], name, {}, tensors)
        return [load_checkpoint(path, name)[1] for path in paths]
