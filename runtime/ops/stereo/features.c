// From the two views to their features.
#include "pixel/stereo/features.h"
#include "cpu/band.h"
#include "pixel/objects/atomic.h"

enum { TILE_WIDTH = 256, TILE_HEIGHT = 32 };
enum { ROW_STEP = TILE_WIDTH + 2 * FEATURE_RADIUS };
enum { LAYER_STEP = ROW_STEP * (TILE_HEIGHT + 2 * FEATURE_RADIUS) };

typedef struct View {
  Plane pixels;
  bool left;
  u64 *total_slope;
} View;

SHARED void read_inside(u16 *restrict to, Plane view, int layer, int x, int y, int count) {
  const u8 *row = ROW(u8, view, CLAMP(y, 0, view.shape.height - 1));
  for (i64 i = 0; i < count; i++)
    to[i] = layer_in_row(row, view.shape, layer, x + i);
}

// The usual views have loops of their own, which vectorise.
VECTORISED static void read_layer(u16 *restrict to, Plane view, int layer, int x, int y,
                                  int count) {
  int first = MAX(-x, 0), end = MIN(count, view.shape.width - x);
  if (view.shape.type == TYPE_u8 && view.shape.channels == 1)
    read_inside(to + first, view, 0, x + first, y, end - first);
  else if (view.shape.type == TYPE_u8 && view.shape.channels == 3 && layer == 0)
    read_inside(to + first, view, 0, x + first, y, end - first);
  else
    read_inside(to + first, view, layer, x + first, y, end - first);
  for (int i = 0; i < first; i++)
    to[i] = to[first];
  for (int i = end; i < count; i++)
    to[i] = to[end - 1];
}

VECTORISED static void measure_band(Band *band) {
  const View *view = band->context;
  int width = view->pixels.shape.width;
  u16 *greys = band_scratch(band, (width + 2) * (i64)sizeof(u16));
  u64 total = 0;
  for (int y = band->first; y < band->end; y++) {
    read_layer(greys, view->pixels, 0, -1, y, width + 2);
    for (int x = 0; x < width; x++)
      total += DISTANCE(greys[x], greys[x + 2]);
  }
  ATOMIC_ADD(*view->total_slope, total);
}

VECTORISED static void describe_row(Feature *restrict features, u32 *restrict edges, Place place,
                                    int count, f32 gain) {
  for (int x = 0; x < count; x++) {
    Feature feature = feature_at((Place){place.grey + x, ROW_STEP, place.layer_step}, gain);
    features[x].census = feature.census, features[x].slopes = feature.slopes;
  }
  for (int x = 0; edges && x < count; x++)
    edges[x] = edges_at((Place){place.grey + x, ROW_STEP, place.layer_step}, gain);
}

static void describe_band(Band *band) {
  const View *view = band->context;
  Plane out = band->task->out;
  f32 gain = gain_of(*view->total_slope, view->pixels.shape);
  int layers = layer_count(view->pixels.shape.channels);
  u16(*tile)[LAYER_STEP] = band_scratch(band, layers * (i64)sizeof *tile);
  for (int top = band->first; top < band->end; top += TILE_HEIGHT)
    for (int x = 0; x < out.shape.width; x += TILE_WIDTH) {
      int rows = MIN(TILE_HEIGHT, band->end - top), count = MIN(TILE_WIDTH, out.shape.width - x);
      for (int i = 0; i < rows + 2 * FEATURE_RADIUS; i++)
        for (int layer = 0; layer < layers; layer++)
          read_layer(&tile[layer][(i64)i * ROW_STEP], view->pixels, layer, x - FEATURE_RADIUS,
                     top + i - FEATURE_RADIUS, count + 2 * FEATURE_RADIUS);
      for (int y = top; y < top + rows; y++) {
        Place place = {&tile[0][(y - top + FEATURE_RADIUS) * ROW_STEP + FEATURE_RADIUS], ROW_STEP,
                       layers > 1 ? LAYER_STEP : 0};
        describe_row((view->left ? left_features(out, y) : right_features(out, y)) + x,
                     view->left ? left_edges(out, y) + x : NULL, place, count, gain);
      }
    }
}

static bool stereo_features(Task *task) {
  Shape shape = task->inputs[0].shape;
  for (int side = 0; side < 2; side++) {
    u64 total = 0;
    View view = {task->inputs[side].plane, side == 0, &total};
    if (!run_in_bands(task, shape.height, 4LL * shape.width, 0, measure_band, &view) ||
        !run_in_bands(task, shape.height, (i64)MAX_COST * shape.width, FEATURE_WINDOW - 1,
                      describe_band, &view))
      return false;
  }
  return true;
}

OPERATION(stereo_features, .run_on_cpu = stereo_features);
