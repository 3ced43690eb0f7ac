// The order in which work reaches the driver.
//
// A launch takes the driver longer than it takes a script to ask for the next. So in a long row of
// launches a second thread makes them, while the script runs ahead. Any other call of the driver
// waits for that thread and ends the row.
#pragma once
#include "cuda/modules.h"

// `parameters` points to the value of each.
bool queue_launch(Kernel *kernel, Grid grid, int shared, void **parameters, int count);
