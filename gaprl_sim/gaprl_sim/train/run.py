"""What the training commands have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from joblib import Parallel, cpu_count, delayed

from gaprl_bringup.console import progress
from gaprl_core.errors import InputError
from gaprl_sim.folder import load_items
from gaprl_sim.item import Item
from gaprl_sim.options import check_counts

SPLIT = "seen"
"""The only split that is trained on."""


@dataclass(frozen=True)
class RunOptions:
    out: Path
    objects: Path | None = None
    """A folder of meshes, whose `seen` split is trained on beside procedural objects."""
    jobs: int = cpu_count()
    """Cores to use."""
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
        torch.set_num_threads(self.jobs)
        return scans

    def _claim(self) -> None:
        """What is in the folder was made with one set of options, and resumes with no other."""
        values = {k: v for k, v in vars(self).items() if k not in ("out", "jobs", "json", "bf16")}
        lines = [type(self).__module__.removeprefix("gaprl_sim.").replace(".", " ")]
        lines += [f"--{k} {v.resolve() if isinstance(v, Path) else v}" for k, v in values.items()]
        if not (record := self.out / "options.txt").exists():
            record.write_text("\n".join(lines))
        if changed := [line for line in record.read_text().splitlines() if line not in lines]:
            raise InputError(f"--out {self.out} holds a run with {changed[0]}; give another folder")

    def make_files(
        self, description: str, name: str, count: int, make: Callable[[Path, int], None]
    ) -> list[Path]:
        """Numbered files in the folder. Those that are missing are made, in parallel."""
        paths = [self.out / f"{name}-{k}.safetensors" for k in range(count)]
        missing = [delayed(make)(path, k) for k, path in enumerate(paths) if not path.exists()]
        made = Parallel(self.jobs, return_as="generator")(missing)
        for _ in progress(made, description, len(missing)):
            pass
        return paths
