"""What this machine offers, and how to keep its allocator out of the way."""

import ctypes
import gc
import math
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -3, -4, -8
_MEGABYTE = 1 << 20
_WORTH_THREADS = 250_000


def cpu_count() -> int:
    """The CPUs that this process may really use: a container often sees more than its quota."""
    return min([os.process_cpu_count() or 1, *_cpu_quotas()])


def _cpu_quotas() -> Iterator[int]:
    """Of this process's control group and of each one above it, in cgroup v2 and v1."""
    for line in os.fsdecode(_OWN_CGROUPS.read_bytes()).splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, own = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        group = Path(own.lstrip("/"))
        for level in (group, *group.parents):  # a container sees its own group as the top one
            files = [_CGROUPS / ("cpu" if controllers else "") / level / name for name in names]
            if os.access(files[0], os.R_OK):
                quota, period = " ".join(file.read_text() for file in files).split()
                if quota not in ("max", "-1"):
                    yield math.ceil(int(quota) / int(period))


def keep_freed_memory(*, all_of_it: bool = False) -> None:
    """Stop glibc from returning each large tensor to the kernel, only to fault its pages in again.

    This affects the whole process, so commands call it and the library does not.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    mallopt = ctypes.CDLL(None).mallopt
    if all_of_it:
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 2047 * _MEGABYTE)
    else:
        mallopt(_M_ARENA_MAX, 1)  # what one thread frees, another can use
        mallopt(_M_MMAP_THRESHOLD, 16 * _MEGABYTE)
        mallopt(_M_TRIM_THRESHOLD, 48 * _MEGABYTE)


@contextmanager
def loading_for_good() -> Iterator[None]:
    """Hide what a command loads from the garbage collector, which would walk it again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def has_gpu() -> bool:
    import torch

    return torch.cuda.is_available()


def use_cpus(work: int) -> None:
    """For a step of this many tokens times state units. Small steps lose more in waking threads than they gain.

    Torch counts the host's cores, however few a container may use. A user's own setting stands.
    """
    import torch

    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(min(torch.get_num_threads(), cpu_count()) if work >= _WORTH_THREADS else 1)


def flush_denormals() -> None:
    """A sharp softmax is full of them, and they halve its speed. It holds for this thread and those it starts."""
    import torch

    torch.set_flush_denormal(True)
