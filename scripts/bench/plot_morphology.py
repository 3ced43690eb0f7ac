"""Plots erosion's time against the element's size.

Usage: python3 scripts/bench/plot_morphology.py TIMES.csv PICTURE.png, with the CSV of `make bench`.
"""

import csv
import re
import sys

import matplotlib.pyplot as plt
from matplotlib.ticker import NullFormatter, StrMethodFormatter

LIBRARIES = {"gpuimg": "gpuimg", "npp": "NPP", "cupy": "CuPy"}
PANELS = [("Square", "side", r"erode\((\d+)\), u8"), ("Disk", "radius", r"erode\(disk\((\d+)\)\), u8")]

with open(sys.argv[1], newline="") as file:
    rows = [row for row in csv.DictReader(file) if row["microseconds"]]

figure, axes = plt.subplots(1, len(PANELS), figsize=(9, 3.8), sharey=True, layout="constrained")
for plot, (title, measure, pattern) in zip(axes, PANELS):
    timed = [(int(match[1]), row) for row in rows if (match := re.fullmatch(pattern, row["case"]))]
    for library, label in LIBRARIES.items():
        points = [(size, float(row["microseconds"])) for size, row in timed if row["library"] == library]
        plot.loglog(*zip(*points), "o-", label=label)
    floor = next(float(row["floor"]) for _, row in timed if row["floor"])
    plot.axhline(floor, color="grey", linestyle=":", label="memory floor")
    plot.set(title=title, xlabel=measure, xticks=sorted({size for size, _ in timed}))
    plot.xaxis.set(major_formatter=StrMethodFormatter("{x:.0f}"), minor_formatter=NullFormatter())
    plot.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    plot.grid(alpha=0.3)
axes[0].set_ylabel(f"µs to erode {timed[0][1]['size']} u8")
axes[0].legend()
figure.savefig(sys.argv[2], dpi=100)
