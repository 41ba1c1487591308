"""The optimisation loop: resumable, and data-parallel under `torchrun`."""

import math
import time
from pathlib import Path

import torch
from torch import distributed, nn
from torch.utils.data import DataLoader
from tqdm import tqdm

from guardian.training.batches import Batches
from guardian.training.network import SteeringNetwork

LEARNING_RATE = 3e-3
FINE_TUNING_RATE = 5e-4
WEIGHT_DECAY = 0.05
WARM_UP_SHARE = 0.03
CHECKPOINT_PERIOD = 10.0  # s: the most work that a kill can lose
LOSS_WINDOW = 100  # steps averaged into each point of the learning curve


def fit(
    network: SteeringNetwork, batches: Batches, steps: int, checkpoint: Path, fine_tuning: bool
) -> list[float]:
    """Trains `network` in place, and returns its learning curve."""
    on_gpu = torch.cuda.is_available()
    device = torch.device("cuda" if on_gpu else "cpu")
    leader = not distributed.is_initialized() or distributed.get_rank() == 0
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    # A minute of one road would drag the batch statistics away from everything else learned.
    network.train(not fine_tuning)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    losses: list[float] = []
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        losses = saved["losses"]

    model = (
        nn.parallel.DistributedDataParallel(network) if distributed.is_initialized() else network
    )
    remaining = range(len(losses), steps)
    loader = DataLoader(batches, batch_size=None, sampler=remaining, num_workers=4 * on_gpu)
    bar = tqdm(loader, "training", steps, initial=len(losses), disable=not leader, mininterval=2)
    half_precision = on_gpu or torch.cpu._is_avx512_bf16_supported()
    saved_at = time.monotonic()
    for step, (views, targets) in zip(remaining, bar, strict=True):
        peak = FINE_TUNING_RATE if fine_tuning else LEARNING_RATE
        optimiser.param_groups[0]["lr"] = peak * _schedule((step + 0.5) / steps)
        with torch.autocast(device.type, torch.bfloat16, enabled=half_precision):
            logits = model(views.to(device))
        loss = nn.functional.cross_entropy(logits.float(), targets.to(device))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
        bar.set_postfix(loss=f"{_mean(losses[-LOSS_WINDOW:]):.3f}", refresh=False)
        if leader and (time.monotonic() - saved_at > CHECKPOINT_PERIOD or step == steps - 1):
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save({**state, "losses": losses}, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            saved_at = time.monotonic()
    network.cpu().eval()
    return [_mean(losses[start : start + LOSS_WINDOW]) for start in range(0, steps, LOSS_WINDOW)]


def _schedule(done: float) -> float:
    return min(done / WARM_UP_SHARE, (1 + math.cos(math.pi * done)) / 2)


def _mean(values: list[float]) -> float:
    return sum(values) / len(values)
