"""Times whole programs beside OpenCV: a 4K PNG is loaded, masked and saved, on a RAM disk.

usage: compare.py GPUIMG [FILES]
"""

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
WIDTH, HEIGHT = 3840, 2160
REPEATS = 5


def mosaic():
    """Photographs side by side, each column at its own height so that no row repeats itself."""
    photos = [cv2.imread(str(path), -1) for path in sorted(HERE.glob("../../samples/*.png"))]
    photos = [photo[..., :3] for photo in photos if photo.ndim == 3]
    columns = []
    while sum(column.shape[1] for column in columns) < WIDTH:
        rows = np.arange(HEIGHT) + 61 * len(columns)
        columns.append(np.take(photos[len(columns) % len(photos)], rows, axis=0, mode="wrap"))
    return np.hstack(columns)[:, :WIDTH].copy()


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


def require_same(ours, theirs):
    if not np.array_equal(cv2.imread(str(ours)), cv2.imread(str(theirs))):
        sys.exit(f"{ours} and {theirs} differ")


def report(work, ours, theirs, unit="ms"):
    ratio = theirs / ours if unit == "ms" else ours / theirs
    print(f"{work:38}{ours:8.1f} {unit:8}{theirs:8.1f} {unit:8}{ratio:5.1f}x", flush=True)


def compare_codecs(gpuimg, frame, ours, theirs):
    pixels = cv2.imread(str(frame))
    ours, theirs = ours / "copy.png", theirs / "copy.png"
    load, save = map(float, run(gpuimg, HERE / "codec.lua", frame, ours, str(REPEATS)).split())
    their_save = median_seconds(
        lambda: cv2.imwrite(str(theirs), pixels), lambda: theirs.unlink(missing_ok=True)
    )
    require_same(ours, theirs)
    report("Save the frame", 1e3 * save, 1e3 * their_save)
    print(f"{'  its size':38}{ours.stat().st_size / 1e6:8.1f} {'MB':8}", end="")
    print(f"{theirs.stat().st_size / 1e6:8.1f} MB")
    report("Load the frame", 1e3 * load, 1e3 * median_seconds(lambda: cv2.imread(str(frame))))


def compare(gpuimg, count, folder):
    ours, theirs, cache = folder / "gpuimg", folder / "opencv", folder / "cache"
    # The cache starts empty, and the driver's own is off so that it cannot stand in for it.
    os.environ.update(GPUIMG_CACHE=str(cache), CUDA_CACHE_DISABLE="1")
    frames = [folder / f"{number}.png" for number in range(count)]
    cv2.imwrite(str(frames[0]), mosaic())
    for frame in frames[1:]:
        shutil.copy(frames[0], frame)

    def empty(*folders):
        for emptied in folders:
            shutil.rmtree(emptied, ignore_errors=True)
            emptied.mkdir()

    def job(program, output, inputs, also_empty=(), repeats=REPEATS):
        return median_seconds(
            lambda: run(*program, output, *inputs), lambda: empty(output, *also_empty), repeats
        )

    device = run(gpuimg, "-e", 'print(select(2, require("gpuimg").device()))').strip()
    print(f"{device}, {len(os.sched_getaffinity(0))} cores, OpenCV {cv2.__version__}")
    print(f"{'':38}{'gpuimg':>8}{'OpenCV':>17}")
    empty(ours, theirs)
    compare_codecs(gpuimg, frames[0], ours, theirs)

    our_job, their_job = [gpuimg, HERE / "job.lua"], [sys.executable, HERE / "job.py"]
    cold = job(our_job, ours, frames[:1], [cache], repeats=3)
    once = job(their_job, theirs, frames[:1])
    report("The job once, whole process", 1e3 * job(our_job, ours, frames[:1]), 1e3 * once)
    report("  with an empty kernel cache", 1e3 * cold, 1e3 * once)
    require_same(ours / frames[0].name, theirs / frames[0].name)

    our_rate = count / job(our_job, ours, frames, repeats=3)
    their_rate = count / job(their_job, theirs, frames, repeats=1)
    report(f"The job on {count} files, whole process", our_rate, their_rate, "files/s")
    require_same(ours / frames[-1].name, theirs / frames[-1].name)


with tempfile.TemporaryDirectory(dir=os.environ.get("TMPDIR", "/dev/shm")) as scratch:
    compare(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 96, Path(scratch))
