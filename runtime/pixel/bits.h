// Between packed bits and a byte per sample.
#pragma once
#include "pixel/sample.h"

// Writes CEIL_DIV(count, 8) bytes. A sample is on where its byte is not 0.
void bits_pack(u8 *packed, const u8 *samples, i64 count);

// Writes `count` bytes of 0 or 1, starting from bit `first`.
void bits_unpack(u8 *samples, const u8 *packed, i64 first, i64 count);

// Writes CEIL_DIV(count, 8) bytes of packed bits, starting from bit `first`.
void bits_copy(u8 *to, const u8 *packed, i64 first, i64 count);

// These write `count` bits from bit `at` of `to` on, and garbage in the rest of the last byte.
void bits_append(u8 *to, i64 at, const u8 *packed, i64 first, i64 count);
void bits_append_same(u8 *to, i64 at, bool on, i64 count);
