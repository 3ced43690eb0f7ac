// Running a kernel that hands its numbers to the host.
#pragma once
#include "cuda/launch.h"
#include "pixel/measures/report.h"

// The first argument of such a kernel.
extern Report report;

// Makes room in `report` for that many numbers.
bool report_reserve(i64 count);
// Launches the kernel that writes them, and passes them on when they are there.
bool report_run(const Launch *last, i64 count, Task *task, void (*receive)(Task *, const u64 *));
