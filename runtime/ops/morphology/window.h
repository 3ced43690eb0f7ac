// Turns a task's passes into the moves of pixel/window.h.
#pragma once
#include "ops/morphology/pass.h"

void window_of(const Task *task, Window *window);
