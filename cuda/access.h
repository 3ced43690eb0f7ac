// What a kernel fixes at compile time about how a program reads its sources.
#pragma once
#include "cuda/launch.h"

// In a stencil, the loads of nearby columns of one row share a window, which their leader reads.
// Distances count pixels.
typedef struct Access {
  Border x, y;
  int leader; // An instruction; the load itself if it shares nothing.
  int offset; // From the start of the window.
  int extra;  // In a leader: by how much the window is longer than a run,
  int lead;   // and how far into it an aligned run starts; -1 if that is not known.
} Access;

// Fills in an Access for each source.
void find_accesses(const Launch *launch, const Program *program, Access *accesses);

// Whether the program reads some image at several shifts.
bool is_stencil(const Program *program);
