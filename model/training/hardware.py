"""Where a run computes: its device, its arithmetic, and its fellow processes under torchrun."""

import os
from dataclasses import dataclass

import torch
from torch import distributed

from vitrail.model.errors import InputError
from vitrail.model.training.recipe import Recipe


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype  # of matrix products
    rank: int = 0
    processes: int = 1

    @classmethod
    def choose(cls, recipe: Recipe) -> "Hardware":
        if recipe.device == "cuda" and not torch.cuda.is_available():
            raise InputError("The device is set to cuda, but torch finds no CUDA device.")
        if recipe.device != "cpu" and torch.cuda.is_available():
            device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
            torch.cuda.set_device(device)
            has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            device = torch.device("cpu")
            has_bfloat16 = any(torch.cpu.get_capabilities().get(flag) for flag in ("avx512_bf16", "amx_bf16"))
        halved = has_bfloat16 if recipe.arithmetic == "auto" else recipe.arithmetic == "bfloat16"
        dtype = torch.bfloat16 if halved else torch.float32

        if int(os.environ.get("WORLD_SIZE", "1")) == 1:
            return cls(device, dtype)
        if not distributed.is_initialized():
            distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
        return cls(device, dtype, distributed.get_rank(), distributed.get_world_size())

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
