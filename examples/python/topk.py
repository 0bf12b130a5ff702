#!/usr/bin/env python3
"""Takes the top k of each row with cprim, and checks the result against NumPy's or PyTorch's."""

import argparse
from contextlib import closing

import cprim

ROWS, VOCABULARY, K = 64, 150_000, 50


def on_numpy(context: cprim.Context) -> None:
    import numpy as np

    keys = np.random.default_rng(0).integers(-1000, 1000, (ROWS, 5000), np.int32)
    best, at = np.empty((ROWS, K), keys.dtype), np.empty((ROWS, K), np.int64)
    context.topk_rows(keys, best, at)

    expected_at = np.argsort(-keys, kind="stable")[:, :K]
    np.testing.assert_array_equal(at, expected_at)
    np.testing.assert_array_equal(best, np.take_along_axis(keys, expected_at, 1))
    print("the same as NumPy")


def on_torch(context: cprim.Context) -> None:
    import torch  # type: ignore[import-not-found, unused-ignore]

    device = "cuda" if torch.cuda.is_available() else "cpu"
    logits = torch.zeros(ROWS, VOCABULARY, dtype=torch.bfloat16, device=device)
    best = torch.empty(ROWS, K, dtype=logits.dtype, device=device)
    at = torch.empty(ROWS, K, dtype=torch.int64, device=device)

    def pick() -> None:
        if device == "cuda":  # A capture has a stream of its own, so ask each time.
            context.set_stream(torch.cuda.current_stream().cuda_stream)
        context.topk_rows(logits, best, at)

    step = pick
    if device == "cuda":
        pick()  # A first call loads the kernel, which is best kept out of a capture.
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            pick()
        step = graph.replay

    for _ in range(2):
        logits.normal_()  # In place, for the graph holds the tensors' addresses.
        step()
        # torch.topk breaks ties as it likes. cprim takes the lowest index, as a stable sort does.
        expected_at = torch.sort(logits, descending=True, stable=True).indices[:, :K]
        torch.testing.assert_close(at, expected_at, rtol=0, atol=0)
        torch.testing.assert_close(best, torch.topk(logits, K).values, rtol=0, atol=0)
    print(
        "the same as PyTorch,", "in a CUDA graph" if device == "cuda" else "on the CPU"
    )


def main() -> None:
    examples = {"numpy": on_numpy, "torch": on_torch}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arrays", choices=examples)
    parser.add_argument("--library", default="libcprim.so.0", help="its name or path")
    arguments = parser.parse_args()
    with closing(cprim.Context(arguments.library)) as context:
        examples[arguments.arrays](context)


if __name__ == "__main__":
    main()
