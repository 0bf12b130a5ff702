#!/usr/bin/env python3
"""Draws the CSV of cprim-bench: a dot for each row, and a bar for each primitive's mean."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

import matplotlib
from matplotlib.figure import Figure

MOST_SPEEDUP = 10.0  # as in the benchmark's own means
TINY_ITEMS = 16  # rows that only time the call itself
TICKS = [0.25, 0.5, 1, 2, 4, MOST_SPEEDUP]


def read_speedups(path: Path) -> dict[str, list[float]]:
    speedups = defaultdict(list)
    with path.open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            if int(row["n"]) > TINY_ITEMS:
                speedup = float(row["peer_us"]) / float(row["cprim_us"])
                speedups[row["primitive"]].append(min(speedup, MOST_SPEEDUP))
    if not speedups:
        raise ValueError("it has no rows")
    return speedups


def draw(speedups: dict[str, list[float]]) -> Figure:
    names = sorted(speedups, key=lambda name: geometric_mean(speedups[name]))
    figure = Figure(figsize=(7, 1 + 0.18 * len(names)), layout="constrained")
    axes = figure.subplots()
    means = [geometric_mean(speedups[name]) for name in names]
    axes.barh(names, [mean - 1 for mean in means], left=1, color="lightsteelblue")
    for place, name in enumerate(names):
        dots = sorted({float(f"{speedup:.2g}") for speedup in speedups[name]})
        axes.plot(dots, [place] * len(dots), ".", color="navy", markersize=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    axes.set_xticks(TICKS, [f"{tick:g}x" for tick in TICKS])
    axes.minorticks_off()
    axes.set_ylim(-1, len(names))
    axes.tick_params(labelsize=8)
    axes.set_xlabel("Speed-up over the best peer: means as bars, rows as dots")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path, help="from cprim-bench --csv")
    parser.add_argument("chart", type=Path, help="an .svg or .png file to write")
    arguments = parser.parse_args()
    try:
        speedups = read_speedups(arguments.csv)
    except (OSError, KeyError, TypeError, ValueError, csv.Error) as error:
        parser.error(f"{arguments.csv} is not a whole board in UTF-8 CSV: {error!r}")
    matplotlib.rcParams["svg.fonttype"] = "none"
    draw(speedups).savefig(arguments.chart)


if __name__ == "__main__":
    main()
