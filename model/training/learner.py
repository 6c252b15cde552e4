"""One network and its optimiser."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from vitrail.model.network.families import AnyNetwork
from vitrail.model.store.weights import Tensors
from vitrail.model.training.batches import Batch, Example
from vitrail.model.training.hardware import Hardware
from vitrail.model.training.objective import Objective
from vitrail.model.training.recipe import Recipe


class Learner:
    def __init__(self, network: AnyNetwork, recipe: Recipe, hardware: Hardware) -> None:
        self.network = network.to(hardware.device)
        self._recipe, self._hardware = recipe, hardware
        self.product_type = hardware.product_type(recipe)
        self._objective: nn.Module = Objective(self.network, self.product_type, sampled=recipe.sampled_gradient)
        if hardware.processes > 1:
            self._objective = DistributedDataParallel(self._objective)
        parameters = list(self.network.parameters())
        self._optimiser = torch.optim.AdamW(
            [
                {"params": [p for p in parameters if p.dim() > 1], "weight_decay": recipe.weight_decay},
                {"params": [p for p in parameters if p.dim() == 1], "weight_decay": 0.0},
            ],
            betas=(0.9, 0.98),
            fused=True,
        )

    def learn(self, examples: Sequence[Example], rate: float) -> Tensor:
        """One update on a global batch. Returns this process's part of the summed loss, still on the device."""
        hardware = self._hardware
        share = examples[hardware.rank :: hardware.processes]
        self.network.train()
        # A process with no share must still join the exchange of gradients, so it sends zeros.
        loss: Tensor = self._objective(Batch.of(share or examples[:1], hardware.device)) * bool(share)
        # Gradients are averaged over processes; this scale makes that the mean over all tokens.
        (loss * hardware.processes / target_tokens(examples)).backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), self._recipe.clip_norm)
        for group in self._optimiser.param_groups:
            group["lr"] = rate
        self._optimiser.step()
        self._optimiser.zero_grad()
        return loss.detach()

    def is_finite(self) -> bool:
        return all(parameter.isfinite().all() for parameter in self.network.parameters())

    def state(self) -> Tensors:
        tensors: Tensors = {}
        for name, parameter in self.network.named_parameters():
            parts = {"value": parameter, **self._optimiser.state[parameter]}
            tensors |= {f"{name}/{key}": value.numpy(force=True) for key, value in parts.items()}
        return tensors

    def restore(self, tensors: Tensors) -> None:
        for name, parameter in self.network.named_parameters():
            saved = {
                key.removeprefix(f"{name}/"): torch.tensor(value, device=parameter.device)
                for key, value in tensors.items()
                if key.startswith(f"{name}/")
            }
            parameter.data.copy_(saved.pop("value"))
            self._optimiser.state[parameter] = saved


def target_tokens(examples: Sequence[Example]) -> int:
    return sum(len(target) + 1 for _, target in examples)


def learning_rate(recipe: Recipe, step: int, steps: int) -> float:
    """Rise, hold, then fall in a straight line to zero. The rise takes at most a fifth of the run."""
    rising = (step + 1) / max(1, min(recipe.warmup_steps, steps // 5))
    falling = (steps - step) / max(1, recipe.decay_share * steps)
    return recipe.learning_rate * min(1, rising, falling)
