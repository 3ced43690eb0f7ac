"""Plots gpuimg's speed-up over the fastest peer for every row of sweeps, a panel for each CSV.

Usage: python3 scripts/bench/plot_sweep.py PICTURE.png TITLE=SWEEP.csv...
"""

import collections
import csv
import sys

import matplotlib.pyplot as plt
from matplotlib.ticker import NullFormatter, StrMethodFormatter


def speed_ups(path):
    """For each size, the speed-ups in rising order."""
    by_size = collections.defaultdict(lambda: collections.defaultdict(list))
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            if row["library"] != "gpuimg" and row["ratio"]:
                by_size[row["size"] + ", crop" * row["case"].endswith("crop")][row["case"]].append(float(row["ratio"]))
    return {size: sorted(map(min, cases.values())) for size, cases in by_size.items()}


panels = [argument.rsplit("=", 1) for argument in sys.argv[2:]]
figure, axes = plt.subplots(1, len(panels), figsize=(9, 3.8), sharey=True, layout="constrained", squeeze=False)
for plot, (title, path) in zip(axes[0], panels):
    for size, ratios in speed_ups(path).items():
        plot.semilogy([100 * i / (len(ratios) - 1) for i in range(len(ratios))], ratios, label=size)
    plot.axhline(1, color="grey", linestyle=":")
    plot.set(title=title, xlabel="% of the rows, slowest first", xlim=(0, 100), yticks=[2**i for i in range(-1, 10)])
    plot.yaxis.set(major_formatter=StrMethodFormatter("{x:g}"), minor_formatter=NullFormatter())
    plot.grid(alpha=0.3)
    plot.legend()
axes[0][0].set_ylabel("gpuimg's speed-up")
figure.savefig(sys.argv[1], dpi=100)
