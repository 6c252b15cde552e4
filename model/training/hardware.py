"""Where a run computes: its device, its arithmetic, and its fellow processes under torchrun."""

import os
from dataclasses import dataclass

import torch
from torch import distributed

from vitrail.model.errors import InputError
from vitrail.model.network.architecture import Architecture
from vitrail.model.training.int8 import has_fast_kernel
from vitrail.model.training.recipe import Recipe

# Each step rounds and packs every weight, which only wide layers and large batches repay.
_INT8_STATE, _INT8_TOKENS = 384, 1000


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    rank: int = 0
    processes: int = 1

    @classmethod
    def choose(cls, recipe: Recipe) -> Hardware:
        if recipe.device == "cuda" and not torch.cuda.is_available():
            raise InputError("The device is set to cuda, but torch finds no CUDA device.")
        if recipe.device != "cpu" and torch.cuda.is_available():
            device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
            torch.cuda.set_device(device)
        else:
            device = torch.device("cpu")
        if recipe.arithmetic == "int8" and device.type == "cuda":
            raise InputError("Int8 runs on the CPU alone: set the device to cpu, or choose another arithmetic.")

        if int(os.environ.get("WORLD_SIZE", "1")) == 1:
            return cls(device)
        if not distributed.is_initialized():
            distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
        return cls(device, distributed.get_rank(), distributed.get_world_size())

    def product_type(self, recipe: Recipe) -> torch.dtype:
        """What the recipe asks for, or else what is fastest here."""
        if recipe.arithmetic != "auto":
            return {"float32": torch.float32, "bfloat16": torch.bfloat16, "int8": torch.int8}[recipe.arithmetic]
        if self.device.type == "cuda":
            return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
        if any(torch.cpu.get_capabilities().get(flag) for flag in ("avx512_bf16", "amx_bf16")):
            return torch.bfloat16
        architecture = recipe.full_architecture()
        is_large = architecture.state_size >= _INT8_STATE and recipe.batch_tokens >= _INT8_TOKENS * self.processes
        is_safe = isinstance(architecture, Architecture)  # a Transformer's outliers would round the rest away
        return torch.int8 if is_large and is_safe and has_fast_kernel() else torch.float32

    @property
    def leads(self) -> bool:
        """Only one process writes."""
        return self.rank == 0

    def total(self, *values: float) -> list[float]:
        """Each value summed over all processes. This goes through the CPU, and never waits for a GPU."""
        summed = torch.tensor(values, dtype=torch.float64)
        if self.processes > 1:
            distributed.all_reduce(summed)
        return summed.tolist()

    def close(self) -> None:
        if self.processes > 1:
            distributed.destroy_process_group()
