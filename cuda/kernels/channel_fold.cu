// LANES neighbouring threads share a pixel. Each folds some runs of its channels, and then they
// join.
typedef Sample<Input0::TYPE> T;

struct Sum {
  u32 total = 0;
  SHARED void add(T sample, int) { total += (u32)sample; }
  SHARED void join(int distance) { total += __shfl_xor_sync(~0U, total, distance); }
  SHARED u16 result() const { return total; }
};

// Rank and index make one key, except for 32 and 64 bits.
template <bool GREATEST, bool PACKED = sizeof(T) <= 2>
struct Best {
  u32 key = ~0U;
  SHARED void add(T sample, int c) { key = min(key, (u32)RANK(T, sample, GREATEST) << 16 | c); }
  SHARED void join(int distance) { key = min(key, __shfl_xor_sync(~0U, key, distance)); }
  SHARED u16 result() const { return key; }
};

template <bool GREATEST>
struct Best<GREATEST, false> {
  typedef decltype(BITS_OF(T())) Rank;
  Rank rank = ~Rank();
  int index = MAX_CHANNELS;
  SHARED void offer(Rank other, int c) {
    if (other < rank || (other == rank && c < index))
      rank = other, index = c;
  }
  SHARED void add(T sample, int c) { offer(RANK(T, sample, GREATEST), c); }
  SHARED void join(int distance) {
    Rank other = __shfl_xor_sync(~0U, rank, distance);
    offer(other, __shfl_xor_sync(~0U, index, distance));
  }
  SHARED u16 result() const { return index; }
};

template <class Fold>
SHARED void fold_channels(const Plane &out, const Input0 &in) {
  constexpr int CHANNELS = Input0::CHANNELS;
  u64 pixel = ((u64)blockIdx.x * blockDim.x + threadIdx.x) / LANES;
  int lane = threadIdx.x % LANES, y = pixel / out.shape.width, x = pixel % out.shape.width;
  bool inside = y < out.shape.height;
  Fold fold;
#pragma unroll 4
  for (int round = 0; round < CEIL_DIV(CHANNELS, LANES * RUN); round++) {
    int first = (round * LANES + lane) * RUN;
    if (!inside || first >= CHANNELS)
      continue;
    auto run = in.read<RUN>(x * CHANNELS + first, y);
#pragma unroll
    for (int i = 0; i < RUN; i++)
      if (i < CHANNELS % RUN || first + RUN <= CHANNELS)
        fold.add(run[i], first + i);
  }
#pragma unroll
  for (int distance = LANES / 2; distance; distance /= 2)
    fold.join(distance);
  if (inside && lane == 0)
    ROW(u16, out, y)[x] = fold.result();
}

KERNEL channel_sum(Plane out, const __grid_constant__ Input0 in) { fold_channels<Sum>(out, in); }

KERNEL channel_argmin(Plane out, const __grid_constant__ Input0 in) {
  fold_channels<Best<false>>(out, in);
}

KERNEL channel_argmax(Plane out, const __grid_constant__ Input0 in) {
  fold_channels<Best<true>>(out, in);
}
