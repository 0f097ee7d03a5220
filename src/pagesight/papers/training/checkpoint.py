"""All that a killed run needs to go on, in one safetensors file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
from torch import Tensor
from torch.optim import Optimizer

from pagesight.common.errors import PagesightError
from pagesight.common.files import write_atomically
from pagesight.papers.neural.network import Network

NAME = "checkpoint.safetensors"


@dataclass
class Progress:
    run: str  # a digest of the settings and the data
    epoch: int = 0  # finished ones, over both stages
    stage_began: int = 0  # the epoch at which the present stage did
    step: int = 0  # within the epoch
    seconds: float = 0
    best: dict[str, Any] = field(default_factory=dict)  # the best validation of the present stage
    log: list[dict[str, Any]] = field(default_factory=list)
    ended_by: str = ""


def save_checkpoint(
    folder: Path, progress: Progress, network: Network, best: dict[str, Tensor], optimizer: Optimizer
) -> None:
    groups = {"now": network.learnt_state(), "best": best}
    groups |= {f"optimizer-{index}": state for index, state in optimizer.state_dict()["state"].items()}
    tensors = {
        f"{group}/{name}": value.cpu().clone().contiguous()
        for group, state in groups.items()
        for name, value in state.items()
    }
    write_atomically(folder / NAME, safetensors.torch.save(tensors, {"progress": json.dumps(asdict(progress))}))


def resume(folder: Path, run: str, network: Network, optimizer: Optimizer) -> tuple[Progress, dict[str, Tensor]]:
    """Where the run stands, and its best weights so far."""
    if not (folder / NAME).exists():
        return Progress(run), {}
    groups: dict[str, dict[str, Tensor]] = {"best": {}}
    with safetensors.safe_open(folder / NAME, "pt") as stored:
        progress = Progress(**json.loads(stored.metadata()["progress"]))
        for key in stored.keys():  # noqa: SIM118 (not a dict)
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = stored.get_tensor(key)
    if progress.run != run:
        raise PagesightError(
            f"{folder / NAME} is from an unfinished run with other settings or pages. Repeat that run, or delete the"
            f" file."
        )
    network.load_learnt_state(groups.pop("now"))
    best = groups.pop("best")
    moments = {int(group.removeprefix("optimizer-")): state for group, state in groups.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    return progress, best
