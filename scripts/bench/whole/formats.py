"""Times loading and saving a 4K frame in each format, beside OpenCV. Both load OpenCV's file.

usage: formats.py GPUIMG [WORD...]    the formats with one of the words in their name
"""

import sys
from typing import NamedTuple

import cv2
import numpy as np
from common import HERE, comparison, median_seconds, mosaic, report, require_same, run

REPEATS = 3


class Case(NamedTuple):
    name: str
    pixels: np.ndarray
    extension: str
    how: str = "default"  # As formats.lua takes it.
    parameters: tuple = ()  # OpenCV's.


def cases():
    rgb = mosaic()
    grey = rgb[..., 1].copy()
    deep = grey.astype("u2") << 4 | np.random.default_rng(0).integers(0, 16, grey.shape, "u2")
    mask = np.where(grey > 128, 255, 0).astype("u1")
    tiff = cv2.IMWRITE_TIFF_COMPRESSION
    return [
        Case("PNG, RGB", rgb, "png"),
        Case("PNG, grey", grey, "png"),
        Case("PNG, 16-bit grey", deep, "png"),
        Case("PNG, 1-bit", mask, "png", "mask", (cv2.IMWRITE_PNG_BILEVEL, 1)),
        Case("JPEG, RGB", rgb, "jpg"),
        Case("JPEG, RGB, restart markers", rgb, "jpg", parameters=(cv2.IMWRITE_JPEG_RST_INTERVAL, 240)),
        Case("JPEG, grey", grey, "jpg"),
        Case("TIFF, RGB, deflate", rgb, "tif", "deflate", (tiff, 8)),
        Case("TIFF, RGB, LZW", rgb, "tif", "lzw", (tiff, 5)),
        Case("TIFF, 16-bit grey, LZW", deep, "tif", "lzw", (tiff, 5)),
        Case("TIFF, 16-bit grey, plain", deep, "tif", "none", (tiff, 1)),
        Case("TIFF, f32, plain", deep.astype("f4"), "tif", "none", (tiff, 1)),
        Case("TIFF, mask (G4; OpenCV: LZW)", mask, "tif", "mask", (tiff, 5)),
        Case("PPM", rgb, "ppm"),
        Case("PBM", mask, "pbm", "mask"),
        Case("PFM", deep.astype("f4"), "pfm"),
    ]


def compare(gpuimg, chosen, folder):
    """OpenCV's files come first, and then one gpuimg process takes them all."""
    arguments, timed = [], []
    for number, case in enumerate(chosen):
        ours, theirs = (folder / f"{who}-{number}.{case.extension}" for who in ("gpuimg", "opencv"))
        save = median_seconds(
            lambda: cv2.imwrite(str(theirs), case.pixels, case.parameters),
            lambda: theirs.unlink(missing_ok=True),
            REPEATS,
        )
        load = median_seconds(lambda: cv2.imread(str(theirs), -1), repeats=REPEATS)
        arguments += [theirs, ours, case.how]
        timed.append((case, ours, theirs, load, save))
    lines = run(gpuimg, HERE / "formats.lua", str(REPEATS + 2), *arguments).splitlines()
    for line, (case, ours, theirs, their_load, their_save) in zip(lines, timed):
        load, save = map(float, line.split())
        if case.extension == "jpg":  # We saved what was decoded, so OpenCV must do that too.
            cv2.imwrite(str(theirs), cv2.imread(str(theirs), -1), case.parameters)
        require_same(ours, theirs)
        sizes = f"{ours.stat().st_size / 1e6:.2f} and {theirs.stat().st_size / 1e6:.2f} MB"
        report(f"Load {case.name}", 1e3 * load, 1e3 * their_load)
        report(f"Save {case.name}", 1e3 * save, 1e3 * their_save, note=sizes)


if __name__ == "__main__":
    with comparison(sys.argv[1]) as scratch:
        words = sys.argv[2:] or [""]
        compare(sys.argv[1], [c for c in cases() if any(w in c.name for w in words)], scratch)
