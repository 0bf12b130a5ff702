#!/usr/bin/env python3
"""Times cprim_segmented_topk beside torch.topk, on rows of normal keys on the GPU."""

from __future__ import annotations

import argparse
import itertools
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import torch  # type: ignore[import-not-found, unused-ignore]

sys.path.insert(0, str(Path(__file__).parent.parent / "examples" / "python"))
import cprim

ROW_COUNTS = (1, 16, 128, 1024)
ROW_LENGTHS = (1 << 15, 1 << 18)
KEY_TYPES = {"f32": torch.float32, "bf16": torch.bfloat16}
KS = (50, 1024)
SAMPLES = 11
TARGET = 2.0
MOST_SPEEDUP = 10.0  # in the mean, so that one huge win cannot hide a loss
HOLD_CYCLES = 2_000_000  # about 1 ms, in which the host queues the timed call


def median_us(call: Callable[[], object], flush: torch.Tensor) -> float:
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    samples: list[float] = []
    for _ in range(SAMPLES):
        torch.cuda._sleep(HOLD_CYCLES)
        flush.sum()  # By reading: dirty lines would charge their write-back to the call.
        start.record()
        call()
        stop.record()
        stop.synchronize()
        samples.append(1000 * start.elapsed_time(stop))
    return statistics.median(samples)


def race(
    context: cprim.Context, keys: torch.Tensor, k: int, flush: torch.Tensor
) -> tuple[float, float] | None:
    """Gives cprim's and PyTorch's times, or None if cprim's result is wrong."""
    expected, expected_at = torch.topk(keys, k)
    best, at = torch.empty_like(expected), torch.empty_like(expected_at)

    def is_right() -> bool:
        best.fill_(float("nan"))
        at.fill_(-1)
        context.topk_rows(keys, best, at)
        context.synchronize()
        # PyTorch breaks ties as it likes, so indices need only lead to the keys.
        inside = at.clamp(0, keys.shape[1] - 1)
        pairs = ((best, expected), (at, inside), (keys.gather(1, inside), expected))
        return all(torch.equal(a, b) for a, b in pairs)

    if not is_right():
        return None
    ours = median_us(lambda: context.topk_rows(keys, best, at), flush)
    theirs = median_us(lambda: torch.topk(keys, k), flush)
    return (ours, theirs) if is_right() else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libcprim.so")
    library = parser.parse_args().library
    torch.manual_seed(0)
    device = torch.cuda.get_device_properties(0)
    flush = torch.ones(device.L2_cache_size, device="cuda")  # four times L2, in bytes
    # It uses the legacy default stream, which is PyTorch's too.
    context = cprim.Context(library, cprim.BACKEND_CUDA)

    print(f"{device.name}, PyTorch {torch.__version__}")
    print("type  rows  length     k  cprim_us  torch_us speed-up")
    speedups: list[float] = []
    failures = 0
    for name, rows, length in itertools.product(KEY_TYPES, ROW_COUNTS, ROW_LENGTHS):
        keys = torch.randn(rows, length, dtype=KEY_TYPES[name], device="cuda")
        for k in KS:
            print(f"{name:4} {rows:5} {length:7} {k:5}", end=" ", flush=True)
            if times := race(context, keys, k, flush):
                speedups.append(times[1] / times[0])
                print(f"{times[0]:9.2f} {times[1]:9.2f} {speedups[-1]:7.2f}x")
            else:
                failures += 1
                print("   FAILED")
    context.close()

    if speedups:
        mean = statistics.geometric_mean(min(s, MOST_SPEEDUP) for s in speedups)
        verdict = "met" if mean >= TARGET and not failures else "missed"
        print(f"{verdict}: geometric mean {mean:.2f}x (needs {TARGET:.2f}x)", end="")
        print(f", worst row {min(speedups):.2f}x")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
