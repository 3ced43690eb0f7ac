// Interleaving eight rows, which is a step of a transpose that compilers vectorise.
#pragma once
#include "pixel/sample.h"

enum { STRANDS = 8 };

// woven[8 * i + r] = rows[r * stride + i] for `count` items of 1, 2, 4 or 8 bytes, and back.
void weave(int size, void *woven, const void *rows, i64 stride, i64 count);
void unweave(int size, void *rows, i64 stride, const void *woven, i64 count);
