"""Times whole programs beside OpenCV: pictures are loaded, masked and saved, on a RAM disk.

usage: programs.py GPUIMG [FILES]
"""

import os
import shutil
import sys

import cv2
import formats
from common import HERE, REPEATS, comparison, empty, median_seconds, mosaic, report, require_same, run

SMALL_SIDE, SMALL_FOR_EACH_LARGE = 256, 40


def copies(pixels, count, folder):
    empty(folder)
    paths = [folder / f"{number}.png" for number in range(count)]
    cv2.imwrite(str(paths[0]), pixels)
    for path in paths[1:]:
        shutil.copy(paths[0], path)
    return paths


def compare(gpuimg, count, folder):
    ours, theirs, cache = folder / "gpuimg", folder / "opencv", folder / "cache"
    # The cache starts empty, and the driver's own is off so that it cannot stand in for it.
    os.environ.update(GPUIMG_CACHE=str(cache), CUDA_CACHE_DISABLE="1")
    our_job, their_job = [gpuimg, HERE / "job.lua"], [sys.executable, HERE / "job.py"]

    def job(program, output, inputs, also_empty=(), repeats=REPEATS):
        return median_seconds(
            lambda: run(*program, output, *inputs), lambda: empty(output, *also_empty), repeats
        )

    def compare_rates(work, paths):
        our_rate = len(paths) / job(our_job, ours, paths, repeats=3)
        report(work, our_rate, len(paths) / job(their_job, theirs, paths, repeats=1), "files/s")
        require_same(ours / paths[-1].name, theirs / paths[-1].name)

    frame = mosaic()
    formats.compare(gpuimg, [formats.Case("the frame", frame, "png")], folder)

    frames = copies(frame, count, folder / "inputs")
    cold = job(our_job, ours, frames[:1], [cache], repeats=3)
    once = job(their_job, theirs, frames[:1], repeats=3)
    report("The job once, whole process", 1e3 * job(our_job, ours, frames[:1]), 1e3 * once)
    report("  with an empty kernel cache", 1e3 * cold, 1e3 * once)
    require_same(ours / frames[0].name, theirs / frames[0].name)
    compare_rates(f"The job on {count} files, whole process", frames)

    tiles = copies(frame[:SMALL_SIDE, :SMALL_SIDE], SMALL_FOR_EACH_LARGE * count, folder / "inputs")
    compare_rates(f"The job on {len(tiles)} files of {SMALL_SIDE}x{SMALL_SIDE}", tiles)

    tiny = median_seconds(lambda: run(gpuimg, "-e", "gi.new(9, 9):bnot():get(0, 0)"))
    their_tiny = median_seconds(lambda: run(sys.executable, "-c", "import cv2"), repeats=3)
    report("A tiny script, whole process", 1e3 * tiny, 1e3 * their_tiny)


with comparison(sys.argv[1]) as scratch:
    compare(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 96, scratch)
