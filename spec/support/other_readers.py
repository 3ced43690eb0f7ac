"""Reads and writes image files with libraries other than gpuimg, for its specs.

compare LIST   LIST has lines of FILE, PAGE and an NPY file with the samples expected of it
write FOLDER   writes TIFF, NPY and JPEG files in many layouts, and prints their paths
"""

import itertools
import logging
import sys

import imagecodecs
import numpy as np
import tifffile
from PIL import Image, ImageOps


def one_channel_if_grey(colors, palette):
    return colors[..., 2:] if (palette[:, :1] == palette[:, :3]).all() else colors


def read_png(path):
    with open(path, "rb") as file:
        samples = imagecodecs.png_decode(file.read())
    with Image.open(path) as image:
        if image.mode == "P":
            return one_channel_if_grey(samples, np.reshape(image.getpalette(), (-1, 3)))
    return samples


def read_tiff(path, number):
    with tifffile.TiffFile(path) as file:
        page = file.pages[number]
        samples = page.asarray()
        if page.planarconfig == 2 and page.samplesperpixel > 1:
            samples = np.moveaxis(samples, 0, -1)
        if page.photometric == tifffile.PHOTOMETRIC.PALETTE:
            palette = (page.colormap.T >> 8).astype("u1")
            return one_channel_if_grey(palette[samples.astype(int)], palette)
        if page.bitspersample < 8:
            samples = samples.astype("u1") * (255 // (2**page.bitspersample - 1))
        inverted = page.photometric == tifffile.PHOTOMETRIC.MINISWHITE
        return ~samples if inverted and samples.dtype.kind != "f" else samples


def read(path, page):
    if path.endswith(".png"):
        return read_png(path)
    if path.endswith(".tif"):
        return read_tiff(path, page)
    if path.endswith(".npy"):
        return np.load(path)
    with Image.open(path) as image:
        mode = {"CMYK": "RGB", "1": "L"}.get(image.mode, image.mode)
        samples = np.array(ImageOps.exif_transpose(image).convert(mode))
        return samples.astype("u2") if mode == "I" else samples


def compare(listing):
    with open(listing) as file:
        cases = [line.rstrip("\n").split("\t") for line in file]
    for path, page, expected in cases:
        theirs, ours = np.atleast_3d(read(path, int(page))), np.atleast_3d(np.load(expected))
        kind = theirs.dtype.str[1:]
        kind = {"i8": "f8", "u8": "f8", "f2": "f4"}.get(kind, kind)
        if kind != ours.dtype.str[1:] or not np.array_equal(theirs, ours, equal_nan=True):
            print(f"{path} differs: {theirs.dtype}{theirs.shape} and {ours.dtype}{ours.shape}")
    print(f"compared {len(cases)}")


def write(folder):
    random = np.random.default_rng(1)
    names = (f"{folder}/{number}" for number in itertools.count())
    types = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]
    for dtype, order, other in itertools.product(types, "<>", [False, True]):
        samples = random.integers(-30000 * (dtype[0] != "u"), 30000, (37, 45, 3))
        samples = samples.astype(order + dtype)
        name = next(names)
        np.save(name + ".npy", np.asfortranarray(samples) if other else samples)
        print(name + ".npy")
        for tile in [None, (16, 32)]:
            name = next(names) + ".tif"
            tifffile.imwrite(
                name,
                np.moveaxis(samples, -1, 0) if other else samples,
                photometric="rgb",
                planarconfig="separate" if other else "contig",
                byteorder=order,
                bigtiff=order == ">" and other,
                tile=tile,
                rowsperstrip=5,
                compression="zlib" if tile else None,
            )
            print(name)
    large = random.integers(0, 65536, (2, 900, 1100), "u2")  # Enough for several threads.
    name = next(names) + ".tif"
    tifffile.imwrite(name, large, photometric="minisblack", tile=(128, 128), compression="lzw")
    print(name)
    for samples in [large[0], large[0] > 30000]:
        name = next(names) + ".npy"
        np.save(name, np.asfortranarray(samples))
        print(name)
    photo = Image.fromarray(random.integers(0, 256, (523, 517, 3), "u1"))
    for mode, subsampling in [("L", 0), ("L", 2), ("CMYK", 0), ("RGB", 0), ("RGB", 1), ("RGB", 2)]:
        name = next(names) + ".jpg"
        photo.convert(mode).save(name, subsampling=subsampling, restart_marker_blocks=7)
        print(name)


logging.disable(logging.WARNING)
{"compare": compare, "write": write}[sys.argv[1]](sys.argv[2])
