"""Training on a CPU, a GPU or several processes. A run depends on its seed, not on how it is spread or interrupted."""

import ctypes
import json
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs
from accelerate.state import AcceleratorState
from accelerate.utils import broadcast, gather_object

from pagesight.common.errors import PagesightError
from pagesight.common.files import write_atomically
from pagesight.common.progress import Track, untracked
from pagesight.models.protocol import ModelCard
from pagesight.models.store import LOG, save_model
from pagesight.papers.neural.model import NeuralModel, build_network
from pagesight.papers.neural.network import Encoded, Settings
from pagesight.papers.training import checkpoint, validation
from pagesight.papers.training.encoding import encode_example
from pagesight.training.datasets.cache import View
from pagesight.training.examples import Example, digest, fingerprint
from pagesight.values import FieldType

_CHECKPOINT_SECONDS = 60
_WARM_UP_SHARE = 0.04
_FIRST_STAGE_SHARE = 0.5  # of the minutes or steps, at most
_MAX_GRADIENT_NORM = 1.0
_LARGEST_WEIGHT = torch.finfo(torch.float16).max

Part = tuple[Encoded, Any]


def train_network(
    architecture: str,
    settings: Settings,
    examples: Sequence[Example],
    fields: Mapping[str, FieldType],
    out: Path,
    track: Track = untracked,
) -> NeuralModel:
    """Saves the model that did best on validation in `out`, and goes on from a checkpoint that it finds there."""
    return _Run(architecture, settings, examples, fields, out, track).train()


class _Run:
    def __init__(
        self,
        architecture: str,
        settings: Settings,
        examples: Sequence[Example],
        fields: Mapping[str, FieldType],
        out: Path,
        track: Track,
    ):
        self.accelerator = accelerator = _accelerator(settings.precision)
        self.out, self.track = out, track if accelerator.is_main_process else untracked
        self.shares = accelerator.num_processes * settings.accumulation
        if settings.batch % self.shares:
            raise PagesightError(
                f"The batch of {settings.batch} must be a multiple of processes times accumulation, {self.shares}."
            )
        # A network reads no markup, so a copy without it is the same page.
        distinct = [example for example in examples if not example.is_copy or example.view != View.AS_SAVED]
        learn, self.held_out = validation.hold_out(distinct, settings.seed)

        torch.manual_seed(settings.seed)
        self.network = network = build_network(architecture, settings, list(fields))
        self.settings = network.settings
        self.model = NeuralModel(ModelCard(out.resolve().name, architecture, dict(fields), {}), network)
        with accelerator.main_process_first():
            encoded = [
                encode_example(network, example, fields)
                for example in self.track([*learn, *self.held_out], len(learn) + len(self.held_out), "Encoding")
            ]
        self.pages, self.held_out_pages = encoded[: len(learn)], encoded[len(learn) :]
        self.page_count = sum(not example.is_copy for example in learn)
        self.without_browser = any(example.view == View.PLAIN for example in learn)

        network.to(accelerator.device).stage.fill_(1 if settings.first_stage_epochs else 2)
        pretrained = set(network.pretrained_parameters())
        learnt = [parameter for parameter in network.parameters() if parameter.requires_grad]
        groups = [
            {
                "params": [parameter for parameter in learnt if (parameter in pretrained) == is_pretrained],
                "factor": factor,
            }
            for is_pretrained, factor in ((True, 1), (False, settings.new_rate_factor))
        ]
        optimizer = torch.optim.AdamW(groups, lr=settings.learning_rate, fused=True)
        later = self.settings.changed_later_settings().items()
        run = digest(architecture, self.settings, fingerprint(examples, network.fields), *later)
        self.progress, self.best_state = checkpoint.resume(out, run, network, optimizer)
        self.parallel, self.optimizer = accelerator.prepare(network, optimizer)

    def train(self) -> NeuralModel:
        progress = self.progress
        while not progress.ended_by:
            losses = self._epoch()
            self._validate(losses)
            if reason := self._reason_to_end_stage():
                self.network.load_learnt_state(self.best_state)
                if self.network.stage == 1:
                    self.network.stage.fill_(2)
                    progress.stage_began, progress.best = progress.epoch, {}
                else:
                    progress.ended_by = reason
            self._save_checkpoint()

        card = self.model.card
        card.thresholds, card.scores = progress.best["thresholds"], {"validation": progress.best["scores"]}
        card.settings = {
            "encoding_version": self.settings.encoding_version,
            "page_decision": progress.best.get("page_decision", []),
            "network": asdict(self.settings),
            "pages": self.page_count,
            "without_browser": self.without_browser,
            "training": {
                "epochs": progress.epoch,
                "best_epoch": progress.best["epoch"],
                "minutes": round(progress.seconds / 60, 1),
                "ended_by": progress.ended_by,
            },
        }
        if self.accelerator.is_main_process:
            save_model(self.model, self.out)
            (self.out / checkpoint.NAME).unlink()
        self.accelerator.wait_for_everyone()
        self.accelerator.unwrap_model(self.parallel, keep_fp32_wrapper=False).eval()
        return self.model

    def _epoch(self) -> dict[str, float]:
        progress, size = self.progress, self.settings.batch
        random = np.random.default_rng([self.settings.seed, progress.epoch])
        parts = [(page, part) for page in self.pages for part in self.network.parts(page, random)]
        if not parts:
            raise PagesightError("The pages display nothing to learn from.")
        steps = -(-len(parts) // size)
        order = np.resize(random.permutation(len(parts)), (steps, size))  # the last batch is filled up from the first

        self.parallel.train()
        totals: Counter[str] = Counter()
        first_step, saved = progress.step, time.monotonic()
        for step in self.track(range(first_step, steps), steps - first_step, f"Epoch {progress.epoch + 1}"):
            if self._budget_share() >= 1:
                break
            began = self._clock()
            totals.update(self._step([parts[index] for index in order[step]], self._rate(step / steps)))
            # All processes go by the first one's clock, so that they stop and save together.
            timing = torch.tensor([self._clock() - began, time.monotonic() - saved], device=self.accelerator.device)
            seconds, unsaved = broadcast(timing).tolist()
            progress.step, progress.seconds = step + 1, progress.seconds + seconds
            if unsaved > _CHECKPOINT_SECONDS:
                self._save_checkpoint()
                saved = time.monotonic()
        return {name: total / (progress.step - first_step) for name, total in totals.items()}

    def _step(self, parts: list[Part], rate: float) -> dict[str, float]:
        accelerator, accumulation = self.accelerator, self.settings.accumulation
        losses: Counter[str] = Counter()
        for turn in range(accumulation):
            share = accelerator.process_index * accumulation + turn
            torch.manual_seed(hash((self.settings.seed, self.progress.epoch, self.progress.step, share)) % 2**32)
            with accelerator.no_sync(self.parallel) if turn < accumulation - 1 else nullcontext():
                terms = self.parallel(self.network.collate(parts[share :: self.shares]))
                accelerator.backward(terms["loss"] / accumulation)
            losses.update({name: term.item() / accumulation for name, term in terms.items()})
        for parameter in self.network.resting_parameters():
            parameter.grad = None
        accelerator.clip_grad_norm_(self.network.parameters(), _MAX_GRADIENT_NORM)
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group["factor"]
        self.optimizer.step()
        self.optimizer.zero_grad()
        return dict(losses)

    def _rate(self, epoch_share: float) -> float:
        settings, epochs = self.settings, self.progress.epoch - self.progress.stage_began
        rate = settings.learning_rate * settings.decay**epochs
        if not settings.anneal:
            return rate
        done = max(self._budget_share(), (epochs + epoch_share) / self._stage_epochs())
        return rate * min(0.1 + done / _WARM_UP_SHARE, 1 - done)

    def _validate(self, losses: dict[str, float]) -> None:
        progress, fields = self.progress, self.model.card.fields
        self.network.eval()
        mine = list(zip(self.held_out, self.held_out_pages, strict=True))[
            self.accelerator.process_index :: self.accelerator.num_processes
        ]
        with self.accelerator.autocast():
            outcomes = [
                validation.outcome(self.model, example, page)
                for example, page in self.track(mine, len(mine), "Validating")
            ]
        found = validation.summarise(gather_object(outcomes), fields)
        entry = {
            "epoch": progress.epoch + 1,
            "stage": int(self.network.stage),
            "steps": progress.step,
            "minutes": progress.seconds / 60,
        }
        entry |= {"f1": found["f1"]} if "f1" in found else {}
        progress.log.append(
            entry | {"learning_rate": self.optimizer.param_groups[0]["lr"], **losses, "validation": found["scores"]}
        )
        progress.epoch, progress.step = progress.epoch + 1, 0
        if not progress.best or validation.merit(found) >= validation.merit(progress.best):
            progress.best, self.best_state = found | {"epoch": progress.epoch}, self.network.learnt_state()

    def _reason_to_end_stage(self) -> str:
        progress = self.progress
        if 0 < self.settings.patience <= progress.epoch - progress.best["epoch"]:
            return "patience"
        if self._budget_share() >= 1:
            return (
                "steps"
                if self.settings.steps and self._steps_taken() >= self._limit(self.settings.steps)
                else "minutes"
            )
        return "epochs" if progress.epoch - progress.stage_began >= self._stage_epochs() else ""

    def _stage_epochs(self) -> int:
        return self.settings.first_stage_epochs if self.network.stage == 1 else self.settings.epochs

    def _budget_share(self) -> float:
        spent = ((self.progress.seconds / 60, self.settings.minutes), (self._steps_taken(), self.settings.steps))
        return max((used / self._limit(budget) for used, budget in spent if budget), default=0)

    def _limit(self, budget: float) -> float:
        return budget * (_FIRST_STAGE_SHARE if self.network.stage == 1 else 1)

    def _steps_taken(self) -> int:
        return sum(epoch["steps"] for epoch in self.progress.log) + self.progress.step

    def _clock(self) -> float:
        """On a CPU, processor time for each thread, so that other work on the machine does not eat into the budget."""
        return (
            time.process_time() / torch.get_num_threads() if self.accelerator.device.type == "cpu" else time.monotonic()
        )

    def _save_checkpoint(self) -> None:
        learnt = (parameter for parameter in self.network.parameters() if parameter.requires_grad)
        if not all(parameter.abs().max() < _LARGEST_WEIGHT for parameter in learnt):
            raise PagesightError("The training has diverged. Lower learning_rate, or set precision=no.")
        with suppress(OSError, AttributeError):  # batches of changing size fragment glibc's heap by gigabytes
            ctypes.CDLL("libc.so.6").malloc_trim(0)
        if self.accelerator.is_main_process:
            checkpoint.save_checkpoint(self.out, self.progress, self.network, self.best_state, self.optimizer)
            write_atomically(self.out / LOG, "".join(json.dumps(entry) + "\n" for entry in self.progress.log).encode())


def _accelerator(precision: str) -> Accelerator:
    on_gpu = torch.cuda.is_available()
    if precision == "auto" and on_gpu:
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    elif precision == "auto":  # without instructions for it, bf16 is many times slower
        precision = "bf16" if any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16"))) else "no"
    AcceleratorState._reset_state()  # it would keep the precision of an earlier run in this process
    # A stage, or an objective that is switched off, leaves some parameters unused.
    options = [DistributedDataParallelKwargs(find_unused_parameters=True)]
    if on_gpu:  # the first process encodes and tests alone, for longer than NCCL would wait
        options.append(InitProcessGroupKwargs(timeout=timedelta(days=1)))
    return Accelerator(cpu=not on_gpu, mixed_precision=precision, kwargs_handlers=options)
