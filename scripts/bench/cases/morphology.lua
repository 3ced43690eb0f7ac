-- Erosion, which stands for all of flat morphology.
local bench = require "bench"

-- Repeating the edge gives what ignoring the outside does.
local SEPARABLE = [[
  rows = cp.empty_like(a)
  nppi.FilterMinBorder_8u_C1R(*npp.window(a, rows, %d, 1))
  nppi.FilterMinBorder_8u_C1R(*npp.window(rows, out, 1, %d))]]
local UNFOLDED = "F.pad(a, (%d // 2,) * 4, value=255).unfold(1, %d, 1).amin(-1).unfold(0, %d, 1).amin(-1)"
local THREE = "nppi.Erode3x3Border_8u_C1R(a, npp.size(a), npp.Pair(0, 0), out, npp.size(a), npp.REPLICATE)"

for _, n in ipairs { 3, 15, 31 } do
  bench.case {
    name = ("erode(%d), u8"):format(n),
    inputs = { { "a", bench.noise("u8") } },
    run = function(a)
      return a:erode(n)
    end,
    peers = {
      npp = n == 3 and THREE or SEPARABLE:format(n, n),
      cupy = ("ndimage.minimum_filter(a, %d, output=out, mode='nearest')"):format(n),
      torch = UNFOLDED:format(n, n, n),
      opencv = ("cv2.erode(a, np.ones((%d, %d), 'u1'), dst=out)"):format(n, n),
    },
  }
end
