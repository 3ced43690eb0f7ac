// Types, shapes and single samples as the host sees them.
#pragma once
#include "pixel/plane.h"

// In the order of Type, then NULL.
extern const char *const type_names[];

// Fills `shape`, or fails with the limit that the sizes break.
bool shape_make(Shape *shape, i64 width, i64 height, i64 channels, Type type);

// The bit pattern of `value` cast to `type`.
u64 sample_encode(Type type, double value);

// Sample `index` of a row. Any NaN comes back as the one NaN that LuaJIT accepts.
double sample_get(Type type, const void *row, i64 index);
void sample_set(Type type, void *row, i64 index, double value);
