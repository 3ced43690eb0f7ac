#include "graph/fusion.h"

#include "base/array.h"
#include "base/settings.h"

enum {
  // Recomputing a node that is needed in several places beats storing it, up to this many nodes in
  // all.
  RECOMPUTE_BUDGET = 200,
  HUGE_SIZE = 1 << 20,
  // A place is entry * SLOTS + slot: the entry's own step, or inside it as a view or a shared node,
  // or the prologue of one of its inputs.
  OWN_STEP = 0,
  INSIDE = 1,
  FIRST_PROLOGUE = 2,
  SLOTS = 16,
};

static Entry *entry_of(const Graph *graph, const Node *node) {
  return &graph->entries[node->entry];
}
static bool is_per_pixel(const Node *node) { return node->kind > NODE_OPERATION; }
static bool is_wide(const Node *node) { return node->shape.channels > NARROW_CHANNELS; }

unsigned view_overhang(const Node *view) {
  Shape in = view->inputs[0]->shape, out = view->shape;
  bool x = view->view.left < 0 || (i64)view->view.left + out.width > in.width;
  bool y = view->view.top < 0 || (i64)view->view.top + out.height > in.height;
  return (x ? AXIS_X : 0) | (y ? AXIS_Y : 0);
}

// Whether `consumer` can evaluate its input number `slot` on the fly.
static bool can_inline(const Node *consumer, int slot, const Entry *input) {
  if (consumer->kind == NODE_OPERATION) {
    const Operation *operation = consumer->operation;
    bool channels_fit =
        !input->mixes || input->node->shape.channels == 1 || operation->whole_pixels;
    return slot < operation->fused_inputs && input->size <= operation->prologue_limit &&
           channels_fit && !(operation->no_borders && input->moved) && settings.fuse;
  }
  if (input->node->kind == NODE_CONSTANT)
    return true;
  // A load applies one border per axis, which also keeps a stencil of stencils from exploding.
  if (consumer->kind == NODE_VIEW && view_overhang(consumer) & input->moved)
    return false;
  return settings.fuse && !(is_wide(consumer) && input->mixes);
}

static void summarise(const Graph *graph, Entry *entry) {
  const Node *node = entry->node;
  if (is_per_pixel(node)) {
    entry->size = node->kind != NODE_CONSTANT;
    entry->mixes = node->kind == NODE_PICK || node->kind == NODE_JOIN;
    entry->moved = node->kind == NODE_VIEW ? view_overhang(node) : 0;
  }
  for (int i = 0; i < node->input_count; i++) {
    Entry *input = entry_of(graph, node->inputs[i]);
    input->in_memory |= !can_inline(node, i, input);
    if (is_per_pixel(node) && !input->in_memory) {
      entry->size = MIN(entry->size + input->size, HUGE_SIZE);
      entry->mixes |= input->mixes;
      entry->moved |= input->moved;
    }
  }
}

static bool collect(Graph *graph, Node *node, u64 walk) {
  if (node->walk == walk)
    return true;
  node->walk = walk;
  // What a node folds into comes first, so that a row of them holds one other input at a time.
  bool folds = node->kind == NODE_OPERATION && node->operation->folds;
  for (int i = 0; i < node->input_count; i++)
    if (!collect(graph, node->inputs[folds ? node->input_count - 1 - i : i], walk))
      return false;
  node->entry = graph->count;
  if (!APPEND(graph->entries, graph->count,
              (Entry){.node = node, .in_memory = node->kind == NODE_STORED, .head = -1}))
    return false;
  summarise(graph, entry_of(graph, node_retain(node)));
  return true;
}

// The per-pixel step that can be this operation's epilogue, if any.
static Entry *epilogue_for(const Graph *graph, const Entry *entry) {
  const Node *node = entry->node;
  const Operation *operation = node->operation;
  if (entry->place_count != 1 || entry->place % SLOTS != OWN_STEP || !operation->epilogue_limit ||
      operation->keep || node->computed_before)
    return NULL;
  Entry *step = &graph->entries[entry->place / SLOTS];
  // More channels than the operation has would scatter its stores.
  int channels = node->shape.channels;
  bool channels_fit =
      operation->whole_pixels && !is_wide(node)
          ? !is_wide(step->node)
          : step->node->shape.channels == channels && (channels == 1 || !step->mixes);
  return step->head < 0 && step->size <= operation->epilogue_limit && channels_fit ? step : NULL;
}

static void place_inputs(const Graph *graph, const Entry *entry) {
  const Node *node = entry->node;
  int own = node->entry * SLOTS;
  for (int i = 0; i < node->input_count; i++) {
    int place = node->kind == NODE_OPERATION ? own + MIN(FIRST_PROLOGUE + i, SLOTS - 1)
                : node->kind == NODE_VIEW    ? own + INSIDE
                : entry->in_memory           ? own + OWN_STEP
                : entry->place_count > 1     ? own + INSIDE
                                             : entry->place;
    Entry *input = entry_of(graph, node->inputs[i]);
    input->place_count += !input->place_count || input->place != place;
    input->place = place;
  }
}

// A mask made from wider samples costs less to store than they do to read again.
static bool is_mask_for_operation(const Entry *entry) {
  const Node *node = entry->node;
  return node->shape.type == TYPE_bit && node->input_count &&
         node->inputs[0]->shape.type != TYPE_bit && entry->place % SLOTS >= FIRST_PROLOGUE;
}

bool graph_fuse(Graph *graph, Node *root) {
  *graph = (Graph){0};
  if (!collect(graph, root, node_new_walk()))
    return false;
  entry_of(graph, root)->in_memory = true;
  i64 budget = RECOMPUTE_BUDGET;
  for (int i = graph->count - 1; i >= 0; i--) {
    Entry *entry = &graph->entries[i];
    if (!entry->in_memory && is_per_pixel(entry->node)) {
      i64 recomputed = (i64)(entry->place_count - 1) * entry->size;
      entry->in_memory = recomputed > budget || (recomputed && is_mask_for_operation(entry));
      budget -= entry->in_memory ? 0 : recomputed;
    } else if (!entry->in_memory) {
      Entry *step = epilogue_for(graph, entry);
      entry->in_memory = !step;
      if (step)
        step->head = i;
    }
    place_inputs(graph, entry);
  }
  return true;
}

void graph_free(Graph *graph) {
  for (int i = 0; i < graph->count; i++) {
    pool_give(graph->entries[i].block);
    node_release(graph->entries[i].node);
  }
  free(graph->entries);
}
