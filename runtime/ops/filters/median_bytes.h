// On the CPU, medians of 8-bit samples in a time that does not grow with the window.
#pragma once
#include "graph/operation.h"

enum { MAX_COUNTED_SIZE = 255 }; // Counts have 16 bits.

// Runs a task of `median_large`.
bool median_of_bytes(Task *task);
