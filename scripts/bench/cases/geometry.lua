-- Turning, scaling and warping.
local bench = require "bench"
local gi = require "gpuimg"

-- Each has NPP's constant, and OpenCV's name.
local METHODS = { nearest = { 1, "NEAREST_EXACT" }, linear = { 2, "LINEAR" }, area = { 8, "AREA" } }
local RESIZES = { { 0.5, "area" }, { 0.3, "area" }, { 0.7, "linear" }, { 1.3, "linear" }, { 0.7, "nearest" } }
local SOURCE = "npp.pointer(a), npp.size(a), a.strides[0], npp.whole(a)"
local MATRIX = "[[0.96, 0.28, -100], [-0.28, 0.96, 300]]"

local function waves(axis)
  return function(width, height)
    local x, y = gi.coords(width, height)
    return axis == "x" and x + 9 * (y / 50):sin() or y + 9 * (x / 50):sin()
  end
end

for _, format in ipairs(bench.FORMATS) do
  local type, channels = unpack(format)
  local npp, label = bench.npp_suffix(type, channels), type .. (channels > 1 and " x" .. channels or "")
  local image, level = { "a", bench.noise(type, channels) }, type == "f32" and 1 / 255 or type == "u16" and 257 or 1

  bench.case {
    name = "transpose, " .. label,
    inputs = { image },
    run = gi.transpose,
    peers = {
      npp = ("nppi.Transpose_%s(a, out, npp.size(a))"):format(npp),
      cupy = "cp.copyto(out, a.swapaxes(0, 1))",
      opencv = "cv2.transpose(a, dst=out)",
    },
  }

  for _, resize in ipairs(RESIZES) do
    local scale, method = unpack(resize)
    bench.case {
      name = ("resize by %g, %s, %s"):format(scale, method, label),
      inputs = { image },
      run = function(a)
        return a:resize(math.floor(scale * a.width), math.floor(scale * a.height), { method = method })
      end,
      tolerance = level,
      -- OpenCV may take the other pixel where a centre lies exactly between two.
      outliers = method == "nearest" and 2e-3 or 0,
      peers = {
        npp = {
          ("nppi.Resize_%s(a, npp.size(a), npp.whole(a), out, npp.size(out), npp.whole(out), %d)"):format(
            npp,
            METHODS[method][1]
          ),
          check = false,
        },
        opencv = ("cv2.resize(a, out.shape[1::-1], dst=out, interpolation=cv2.INTER_%s)"):format(METHODS[method][2]),
      },
    }
  end

  bench.case {
    name = "warp, " .. label,
    inputs = { image },
    run = function(a)
      return a:warp { { 0.96, 0.28, -100 }, { -0.28, 0.96, 300 } }
    end,
    tolerance = level,
    peers = {
      npp = {
        setup = ("matrix = (ctypes.c_double * 6)(*np.ravel(%s))"):format(MATRIX),
        ("nppi.WarpAffine_%s(%s, out, npp.whole(out), matrix, 2)"):format(npp, SOURCE),
        outliers = 5e-3, -- It does not blend along the source's edge.
      },
      opencv = {
        setup = ("matrix = np.array(%s)"):format(MATRIX),
        "cv2.warpAffine(a, matrix, a.shape[1::-1], dst=out)",
      },
    },
  }

  bench.case {
    name = "remap, " .. label,
    inputs = { image, { "xs", waves "x" }, { "ys", waves "y" } },
    run = gi.remap,
    tolerance = level,
    peers = {
      npp = {
        ("nppi.Remap_%s(%s, xs, ys, out, npp.size(out), 2)"):format(npp, SOURCE),
        margin = 10,
      },
      opencv = "cv2.remap(a, xs, ys, cv2.INTER_LINEAR, dst=out)",
    },
  }
end

for degrees, name in pairs { [90] = "90_COUNTERCLOCKWISE", [180] = "180" } do
  bench.case {
    name = ("rotate(%d), u8 x3"):format(degrees),
    inputs = { { "a", bench.noise("u8", 3) } },
    run = function(a)
      return a:rotate(degrees)
    end,
    peers = {
      cupy = ("cp.copyto(out, cp.rot90(a, %d))"):format(degrees / 90),
      opencv = ("cv2.rotate(a, cv2.ROTATE_%s, dst=out)"):format(name),
    },
  }
end

local BOXES = {}
for i = 0, 999 do
  BOXES[i + 1] = { x = i % 40 * 25, y = i, width = 60, height = 40 }
end

bench.case {
  name = "draw_boxes, 1000 on u8 x3",
  inputs = { { "a", bench.noise("u8", 3) } },
  run = function(a)
    return a:draw_boxes(BOXES)
  end,
  peers = {
    opencv = [[
      np.copyto(out, a)
      for i in range(1000):
          cv2.rectangle(out, (i % 40 * 25, i, 60, 40), (255, 0, 0))
      out]],
  },
}
