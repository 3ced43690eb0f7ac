"""What the comparisons with OpenCV share: the picture, the clock and the report."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

HERE = Path(__file__).parent
REPEATS = 5


def mosaic(width=3840, height=2160):
    """Photographs side by side, each column at its own height so that no row repeats itself."""
    photos = [cv2.imread(str(path), -1) for path in sorted(HERE.glob("../../samples/*.png"))]
    photos = [photo[..., :3] for photo in photos if photo.ndim == 3]
    columns = []
    while sum(column.shape[1] for column in columns) < width:
        rows = np.arange(height) + 61 * len(columns)
        columns.append(np.take(photos[len(columns) % len(photos)], rows, axis=0, mode="wrap"))
    return np.hstack(columns)[:, :width].copy()


def median_seconds(work, before=lambda: None, repeats=REPEATS):
    times = []
    for _ in range(repeats):
        before()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def empty(*folders):
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()


def require_same(ours, theirs):
    if not np.array_equal(cv2.imread(str(ours), -1), cv2.imread(str(theirs), -1)):
        sys.exit(f"{ours} and {theirs} differ")


def report(work, ours, theirs, unit="ms", note=""):
    ratio = theirs / ours if unit == "ms" else ours / theirs
    line = f"{work:42}{ours:8.1f} {unit:8}{theirs:8.1f} {unit:8}{ratio:5.1f}x  {note}"
    print(line.rstrip(), flush=True)


@contextlib.contextmanager
def comparison(gpuimg):
    """Prints the table's head, and gives a folder on a RAM disk."""
    device = run(gpuimg, "-e", "print(select(2, gi.device()))").strip()
    print(f"{device}, {len(os.sched_getaffinity(0))} cores, OpenCV {cv2.__version__}")
    print(f"{'':42}{'gpuimg':>8}{'OpenCV':>17}")
    with tempfile.TemporaryDirectory(dir=os.environ.get("TMPDIR", "/dev/shm")) as folder:
        yield Path(folder)
