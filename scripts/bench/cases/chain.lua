-- Extract, threshold, AND, open, close and a masked copy, as one expression.
local bench = require "bench"
local gi = require "gpuimg"

-- Most peers get the shortest route: the dilations that end the opening and begin the closing are one, by 19. NPP is
-- faster with both, as it has kernels of their own for 5x5.
local NPP = [[
  on, other, rows = cp.empty_like(m), cp.empty_like(m), cp.empty_like(m)
  nppi.Copy_8u_C3C1R(a[..., 1], other, npp.size(m))
  nppi.CompareC_8u_C1R(other, 128, on, npp.size(m), npp.GREATER)
  nppi.And_8u_C1IR(m, on, npp.size(m))
  for extreme, n in ("Min", 5), ("Max", 5), ("Max", 15), ("Min", 15):
    filter = getattr(nppi, f"Filter{extreme}Border_8u_C1R")
    if n == 5:
      filter(*npp.window(on, other, n, n))
      on, other = other, on
    else:
      filter(*npp.window(on, rows, n, 1))
      filter(*npp.window(rows, on, 1, n))
  nppi.Copy_8u_C3R(b, out, npp.size(m))
  nppi.Copy_8u_C3MR(a, out, npp.size(m), on)]]

local CUPY = [[
  on = ((a[..., 1] > 128) & (m != 0)).view("u1")
  on = ndimage.minimum_filter(on, 5, mode="nearest")
  on = ndimage.maximum_filter(on, 19, mode="nearest")
  on = ndimage.minimum_filter(on, 15, mode="nearest")
  cp.where(on[..., None], a, b)]]

local TORCH = [[
  def dilate(on, n):
    on = F.pad(on, (n // 2,) * 4)
    return on.unfold(1, n, 1).amax(-1).unfold(0, n, 1).amax(-1)
  on = ((a[..., 1] > 128) & (m != 0)).to(torch.uint8)
  off = dilate(1 - dilate(1 - dilate(1 - on, 5), 19), 15)
  torch.where(off[..., None] == 0, a, b)]]

local OPENCV = {
  setup = "on, other = np.empty_like(m), np.empty_like(m)",
  [[
  cv2.extractChannel(a, 1, dst=other)
  cv2.threshold(other, 128, 255, cv2.THRESH_BINARY, dst=on)
  cv2.bitwise_and(on, m, dst=on)
  cv2.erode(on, np.ones((5, 5), "u1"), dst=other)
  cv2.dilate(other, np.ones((19, 19), "u1"), dst=on)
  cv2.erode(on, np.ones((15, 15), "u1"), dst=other)
  np.copyto(out, b)
  cv2.copyTo(a, other, dst=out)]],
}

local RGB = bench.noise("u8", 3)

-- Hardly any noise outlasts the opening, so it takes patches to show that the peers do the same work.
local function bright_patches(width, height, seed)
  local x, y = gi.coords(width, height)
  local noise = RGB(width, height, seed)
  return gi.where((x % 61):lt(30):bxor((y % 47):lt(35)), noise:maximum(129), noise)
end

for _, variant in ipairs {
  { "chain", RGB },
  { "chain, one frame", RGB, { 1920, 1080 } },
  { "chain, patches", bright_patches, { 1921, 1079 } },
} do
  bench.case {
    name = variant[1],
    size = variant[3],
    inputs = { { "a", variant[2] }, { "b", RGB }, { "m", bench.noise("u8") } },
    run = function(a, b, m)
      return gi.where(a:extract(1):gt(128):band(m:ne(0)):open(5):close(15), a, b)
    end,
    peers = { npp = NPP, cupy = CUPY, torch = TORCH, opencv = OPENCV },
  }
end
