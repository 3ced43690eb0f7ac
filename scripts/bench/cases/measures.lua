-- From an image to numbers. The times include bringing them to the host.
local bench = require "bench"
local gi = require "gpuimg"

local function npp(call, result_type, results)
  local setup = "buffer, numbers = cp.zeros(1 << 26, 'u1'), cp.zeros(%d, '%s')"
  return { call .. "; nppi.fetch(numbers)", setup = setup:format(results, result_type), compared = "numbers" }
end

for _, layout in ipairs {
  { "u8", 1, suffix = "8u_C1R", sample = "u1" },
  { "u8", 3, suffix = "8u_C3R", sample = "u1" },
  { "f32", 1, suffix = "32f_C1R", sample = "f4" },
} do
  local type, channels = unpack(layout)
  local function case(name, tolerance, peers)
    local title = ("%s, %s%s"):format(name, type, channels == 3 and " RGB" or "")
    local inputs = { { "a", bench.noise(type, channels) } }
    bench.case { name = title, inputs = inputs, run = gi[name], tolerance = tolerance, peers = peers }
  end
  local function call(name, results)
    return ("nppi.%s_%s(a, npp.size(a), buffer, %s)"):format(name, layout.suffix, results or "numbers")
  end
  -- NPP adds floats partly as f32.
  case("sum", type == "f32" and 100 or 0, {
    npp = npp(call("Sum"), "f8", channels),
    opencv = ("cv2.sumElems(a)[:%d]"):format(channels),
  })
  case("max", 0, {
    npp = npp(call("Max"), layout.sample, channels),
    opencv = channels == 1 and "cv2.minMaxLoc(a)[1]" or nil,
  })
  case("std", 1e-3, {
    npp = channels == 1 and npp(call("Mean_StdDev", "buffer[-8:], numbers"), "f8", 1) or nil,
    opencv = "cv2.meanStdDev(a)[1]",
  })
end

local function flat(width, height)
  return gi.new(width, height, { fill = 7 })
end

for _, input in ipairs { { "u8", bench.noise("u8") }, { "flat u8", flat } } do
  bench.case {
    name = "histogram, " .. input[1],
    inputs = { { "a", input[2] } },
    run = gi.histogram,
    peers = {
      npp = npp("nppi.HistogramEven_8u_C1R(a, npp.size(a), numbers, 257, 0, 256, buffer)", "i4", 256),
      opencv = "cv2.calcHist([a], [0], None, [256], [0, 256])",
    },
  }
end

bench.case {
  name = "equals, u8",
  inputs = { { "a", flat }, { "b", flat } },
  run = function(a, b)
    return a:equals(b) and 1 or 0
  end,
  peers = { cupy = "int(cp.array_equal(a, b))", opencv = "int(cv2.norm(a, b, cv2.NORM_INF) == 0)" },
}

for _, type in ipairs { "u8", "u16" } do
  bench.case {
    name = "otsu, " .. type,
    inputs = { { "a", bench.noise(type) } },
    run = function(a)
      return a:threshold("otsu")
    end,
    peers = { opencv = "cv2.threshold(a, 0, 1, cv2.THRESH_OTSU, dst=out)[1]" },
  }
end
