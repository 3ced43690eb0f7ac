// The lazy graph. A node is an immutable image: stored samples, or a recipe over other nodes.
//
// Constructors return a new reference, or NULL with the error set; they leave the caller's
// references alone. They trust that Lua has checked the arguments.
#pragma once
#include "base/profile.h"
#include "graph/operation.h"

typedef enum NodeKind {
  NODE_STORED,
  NODE_OPERATION,
  // The rest are per-pixel, and fuse.
  NODE_CONSTANT,
  NODE_COORDINATE,
  NODE_FORMULA,
  NODE_CAST,
  NODE_PICK,
  NODE_JOIN,
  NODE_VIEW,
} NodeKind;

// out(x, y) = in(x + left, y + top)
typedef struct View {
  int left, top;
  Border border;
  double fill;
} View;

// What a node keeps waiting: an upper bound, as shared nodes may be counted twice.
typedef struct Backlog {
  i64 nodes, stored_images, stored_bytes;
} Backlog;

typedef struct Node {
  Shape shape; // First, as lua/gpuimg/shape.lua reads it there.
  NodeKind kind;
  int references;
  bool computed_before;
  Account *account; // Of the line that made it.
  Backlog backlog;
  u64 walk;  // The last walk over the graph that came by,
  int entry; // and that walk's own note.
  union {
    Block *block;
    struct {
      const Operation *operation;
      Parameter *parameters;
    };
    double value;
    Opcode coordinate;
    struct {
      Formula formula;
      Type operand_type;
    };
    int channel;
    View view;
  };
  int input_count;
  struct Node *inputs[];
} Node;

Node *node_retain(Node *node);
void node_release(Node *node);

Node *node_constant(Shape shape, double value);
Node *node_coordinate(int width, int height, Opcode x_or_y);
// Operands are cast to `operand_type`, and one channel repeats to match the others.
Node *node_formula(Formula formula, Type operand_type, Node *const *operands);
Node *node_cast(Node *input, Type type);
// Pick and join are for narrow images.
Node *node_pick(Node *input, int channel);
Node *node_join(Node *first, Node *second);
Node *node_view(Node *input, int width, int height, View view);
// Takes `parameters`, one allocation, also on failure.
Node *node_operation(const Operation *operation, Shape shape, Parameter *parameters,
                     int input_count, Node *const *inputs);

// A stored node with a copy of the samples.
Node *node_upload(const Plane *host);
// Computes the node, keeps the result and copies it to the host.
bool node_download(Node *node, const Plane *host);
// The same for the part of host->shape's size at (x, y). x must start on a byte.
bool node_download_at(Node *node, int x, int y, const Plane *host);

// Makes `block` the node's samples, and drops its recipe.
void node_store(Node *node, Block *block);

// A number for `walk` that no node has yet.
u64 node_new_walk(void);
