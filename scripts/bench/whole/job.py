"""The job of job.lua in OpenCV, with a process per core for many files.

usage: job.py FOLDER FILE...
"""

import multiprocessing
import os
import sys

import cv2
import numpy as np


def process(path):
    photo = cv2.imread(path)
    mask = cv2.threshold(cv2.extractChannel(photo, 1), 128, 255, cv2.THRESH_BINARY)[1]
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8))
    cv2.imwrite(os.path.join(sys.argv[1], os.path.basename(path)), cv2.copyTo(photo, mask))


if len(sys.argv) == 3:
    process(sys.argv[2])
else:
    cv2.setNumThreads(1)
    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(process, sys.argv[2:], chunksize=1)
