// The labelling engine: a union-find forest. Both C and CUDA.
//
// Its nodes are runs: stretches of linked pixels within one word. A run's number is its word's
// number in raster order, then its slot in that word. A parent has a lower number than its child,
// so an object's root is the run with its first pixel, in whatever order the threads came.
#pragma once
#include "pixel/objects/atomic.h"
#include "pixel/objects/words.h"

// A word of a mask has up to 16 runs, and one of Links up to 32.
enum { MASK_SLOT_BITS = 4, LINKS_SLOT_BITS = 5 };
FOLDED int slot_bits(bool linked) { return linked ? LINKS_SLOT_BITS : MASK_SLOT_BITS; }

// The pixels of a word that are on, and those that are linked to the pixel on their left and above,
// if that one is on.
typedef struct Links {
  u32 on, left, up;
} Links;

// Which pixels give an object weight.
typedef enum Seeds { SEEDS_NONE, SEEDS_ALL, SEEDS_BORDER, SEEDS_MASK } Seeds;

typedef struct Forest {
  Plane pixels; // A mask, or with `linked` a Links for each word.
  bool linked, diagonal;
  Seeds seeds;
  Plane seed_mask;
  u32 enough; // Weights are exact only below this.

  // The words that it covers.
  int left, top, columns, slot_bits;
  u32 words;
  u32 *parents, *weights; // By place_of. There are weights only if there are seeds.
  bool on_chip;           // They lie in a GPU block's shared memory.
} Forest;

SHARED u32 slot_of(const Forest *forest, u32 run) { return run & ((1 << forest->slot_bits) - 1); }

// Slot by slot, so that the usual mask, with a run or none in each word, touches little memory.
SHARED u32 place_of(const Forest *forest, u32 run) {
  return slot_of(forest, run) * forest->words + (run >> forest->slot_bits);
}
#define PARENT(forest, run) (forest)->parents[place_of(forest, run)]
#define WEIGHT(forest, run) (forest)->weights[place_of(forest, run)]

SHARED u32 word_number(const Forest *forest, int x, int y) {
  return (u32)(y - forest->top) * forest->columns + (x - forest->left);
}

typedef struct Word {
  Links links;
  u32 starts;    // The first pixel of each run.
  u32 first_run; // The number of the first.
} Word;

SHARED Word word_at(const Forest *forest, int x, int y) {
  Word word;
  if (forest->linked) {
    word.links = ROW(Links, forest->pixels, y)[x];
  } else {
    word.links.on = word.links.up = mask_word(forest->pixels, x, y);
    word.links.left = word.links.on & (word.links.on << 1 | 1);
  }
  word.starts = word.links.on & (~word.links.left | 1);
  word.first_run = word_number(forest, x, y) << forest->slot_bits;
  return word;
}

// The last run that starts among these pixels.
SHARED u32 last_run(Word word, u32 pixels) {
  return word.first_run + count_bits(word.starts & pixels) - 1;
}

// Removes the first run from the word, and returns its pixels.
SHARED u32 take_run(Word *word) {
  word->starts &= word->starts - 1;
  u32 pixels = word->links.on & ((word->starts & -word->starts) - 1);
  word->links.on ^= pixels;
  return pixels;
}

SHARED u32 seeds_at(const Forest *forest, int x, int y) {
  if (forest->seeds == SEEDS_MASK)
    return ROW(u32, forest->seed_mask, y)[x];
  Shape shape = forest->pixels.shape;
  if (forest->seeds == SEEDS_ALL || y == 0 || y == shape.height - 1)
    return ~0U;
  return (x == 0) | (u32)(x == words_per_row(shape) - 1) << (shape.width - 1) % WORD_PIXELS;
}

// The pixels of a word that touch the one above: straight up or to the left, and to the right. It
// leaves out the links that follow from others.
typedef struct Touches {
  u32 up, up_right;
} Touches;

SHARED Touches touches_of(const Forest *forest, Word here, Word above) {
  Touches touches = {here.links.up & above.links.on, 0};
  touches.up &= ~(touches.up << 1 & here.links.left & above.links.left);
  if (forest->diagonal) {
    u32 only_here = here.links.on & ~above.links.on, only_above = above.links.on & ~here.links.on;
    touches.up |= only_here & only_above << 1;
    touches.up_right = only_here & only_above >> 1;
  }
  return touches;
}

// The run that holds the first of these pixels or, if that is off, the one that ends before it.
SHARED u32 run_at(Word word, u32 pixels) { return last_run(word, pixels ^ (pixels - 1)); }

// Makes each run of word (x, y) the child of a run above that it touches, or else a root. Returns
// the other touches.
SHARED Touches plant(const Forest *forest, Word word, Word above, int x, int y) {
  Touches rest = touches_of(forest, word, above);
  u32 seeds = forest->seeds && word.starts ? seeds_at(forest, x, y) : 0;
  for (u32 run = word.first_run; word.starts; run++) {
    u32 pixels = take_run(&word), up = rest.up & pixels, up_right = up ? 0 : rest.up_right & pixels;
    PARENT(forest, run) = up | up_right ? run_at(above, up | up_right << 1) : run;
    rest.up ^= up & -up, rest.up_right ^= up_right;
    if (forest->seeds)
      WEIGHT(forest, run) = count_bits(pixels & seeds);
  }
  return rest;
}

// On the chip, threads that share a place change it only by atomics.
SHARED void adopt(const Forest *forest, u32 run, u32 ancestor) {
  if (forest->on_chip)
    ATOMIC_LOWER(PARENT(forest, run), ancestor);
  else
    POKE(PARENT(forest, run), ancestor);
}

// Where paths are short: on the chip, or in a settled forest.
SHARED u32 root_of(const Forest *forest, u32 run) {
  for (u32 parent; (parent = PARENT(forest, run)) != run;)
    run = parent;
  return run;
}

// Shortens the path as it goes. Any ancestor will do for a parent, so stale reads and lost writes
// do no harm.
SHARED u32 find_root(const Forest *forest, u32 run) {
  u32 parent = PEEK(PARENT(forest, run));
  if (forest->on_chip && parent != run) { // An atomic at every step would cost more than it saves.
    // With a walk from `run` itself, CUDA 13 has settle read the root's weight for the run's.
    u32 root = root_of(forest, parent);
    if (root != parent)
      adopt(forest, run, root);
    return root;
  }
  while (parent != run) {
    u32 grandparent = PEEK(PARENT(forest, parent));
    if (grandparent == parent)
      break;
    adopt(forest, run, grandparent);
    run = parent, parent = grandparent;
  }
  return parent;
}

SHARED void unite(const Forest *forest, u32 a, u32 b) {
  for (;;) {
    a = find_root(forest, a), b = find_root(forest, b);
    if (a == b)
      return;
    u32 high = MAX(a, b);
    b = MIN(a, b);
#ifdef __CUDACC__
    a = ATOMIC_SWAP_IF(PARENT(forest, high), high, b);
    if (a == high)
      return;
#else
    PARENT(forest, high) = b; // The CPU's threads unite in separate parts of the forest.
    return;
#endif
  }
}

SHARED void join_above(const Forest *forest, Word here, Word above, Touches touches) {
  for (u32 rest = touches.up; rest; rest &= rest - 1)
    unite(forest, run_at(here, rest), run_at(above, rest));
  for (u32 rest = touches.up_right; rest; rest &= rest - 1)
    unite(forest, run_at(here, rest), run_at(above, rest << 1));
}

SHARED bool ends_on(Word word) { return word.links.on >> (WORD_PIXELS - 1); }

SHARED void join_left(const Forest *forest, Word here, Word before) {
  if (here.links.left & ends_on(before))
    unite(forest, here.first_run, last_run(before, ~0U));
}

// The two diagonals across a word's top left corner.
SHARED void join_corner(const Forest *forest, Word here, Word before, Word above, Word across) {
  bool falling = here.links.on & ends_on(across), rising = above.links.on & ends_on(before);
  if (forest->diagonal && falling != rising)
    unite(forest, falling ? here.first_run : above.first_run,
          last_run(falling ? across : before, ~0U));
}

// The links between a word and the earlier ones, which are empty where there are none.
SHARED void join_earlier(const Forest *forest, Word here, Word before, Word above, Word across,
                         Touches touches) {
  join_above(forest, here, above, touches);
  join_left(forest, here, before);
  join_corner(forest, here, before, above, across);
}

// A bit for each slot in use.
SHARED u32 slots_of(Word word) { return (u32)((1ULL << count_bits(word.starts)) - 1); }

// When all is united: points the runs in these slots at their roots, and passes their weights on.
// Returns the slots that hold roots.
SHARED u32 settle(const Forest *forest, u32 first_run, u32 slots) {
  u32 roots = 0;
  for (; slots; slots &= slots - 1) {
    u32 slot = trailing_zeros(slots), run = first_run + slot;
    u32 root = find_root(forest, run);
    if (root == run) {
      roots |= 1U << slot;
      continue;
    }
    adopt(forest, run, root);
    u32 weight = forest->seeds ? WEIGHT(forest, run) : 0;
    if (weight && PEEK(WEIGHT(forest, root)) < forest->enough)
      ATOMIC_ADD(WEIGHT(forest, root), weight);
  }
  return roots;
}

// The pixels of word (x, y) whose objects weigh enough.
SHARED u32 heavy_pixels(const Forest *forest, int x, int y) {
  Word word = word_at(forest, x, y);
  u32 heavy = 0;
  for (u32 run = word.first_run; word.starts; run++) {
    u32 pixels = take_run(&word), root = root_of(forest, run);
    heavy |= WEIGHT(forest, root) >= forest->enough ? pixels : 0;
  }
  return heavy;
}

// An object's label is the number of roots up to its own. They are counted in groups of words.
enum { GROUP_WORDS = 1024 };

typedef struct Census {
  u32 *total;
  u32 *roots;        // For each word: the slots that hold roots,
  u32 *before_word;  // and how many the earlier words of its group have.
  u32 *before_group; // For each group.
} Census;

SHARED u32 label_of(const Forest *forest, Census census, u32 run) {
  u32 root = root_of(forest, run), word = root >> forest->slot_bits;
  return census.before_group[word / GROUP_WORDS] + census.before_word[word] +
         count_bits(census.roots[word] << (31 - slot_of(forest, root)));
}

// What links two pixels of an image of values. NaN is linked to nothing.
SHARED bool are_similar(f32 a, f32 b, f32 range) { return fabs(a - b) <= range; }
