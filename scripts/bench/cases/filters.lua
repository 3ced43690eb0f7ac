-- Smoothing, derivatives and local thresholds.
local bench = require "bench"

local SOURCE = "a, npp.size(a), npp.Pair(0, 0), out, npp.size(a)"
local REPLICATE = "borderType=cv2.BORDER_REPLICATE"

---@class bench.Format
---@field npp string As in "8u_C3R".
---@field axes string What limits SciPy's filters to rows and columns.

---@param name string
---@param type gpuimg.Type
---@param channels integer
---@param run function
---@param peers fun(format: bench.Format): table
local function case(name, type, channels, run, peers)
  local format = {
    npp = bench.npp_suffix(type, channels),
    axes = channels > 1 and "(%s, %s, %s)" or "(%s, %s)",
  }
  bench.case {
    name = ("%s, %s%s"):format(name, type, channels > 1 and " x" .. channels or ""),
    inputs = { { "a", bench.noise(type, channels) } },
    run = run,
    tolerance = type == "f32" and 1e-4 or 1,
    peers = peers(format),
  }
end

---NPP's faster route for large windows, which rounds between its two passes.
local function separable(format, taps)
  local pass = "nppi.Filter%sBorder%s(%s, size, origin, %s, size, weights, %d, %d, npp.REPLICATE)"
  local name = (format.npp:find("^32f") and "_" or "32f_") .. format.npp
  return {
    setup = ("size, origin, rows = npp.size(a), npp.Pair(0, 0), a.copy(); weights = cp.full(%d, 1 / %d, 'f')"):format(
      taps,
      taps
    ),
    pass:format("Row", name, "a", "rows", taps, (taps - 1) / 2)
      .. "\n"
      .. pass:format("Column", name, "rows", "out", taps, (taps - 1) / 2),
    check = false,
  }
end

local function box(n, type, channels)
  case(("box(%d)"):format(n), type, channels, function(a)
    return a:box(n)
  end, function(format)
    return {
      npp = n <= 15 and ("nppi.FilterBoxBorder_%s(*npp.window(a, out, %d, %d))"):format(format.npp, n, n) or nil,
      npp_separable = n <= 101 and separable(format, n) or nil,
      cupy = {
        ("ndimage.uniform_filter(a, %s, output=out, mode='nearest')"):format(format.axes:format(n, n, 1)),
        check = false,
      },
      opencv = ("cv2.blur(a, (%d, %d), dst=out, %s)"):format(n, n, REPLICATE),
    }
  end)
end

local function gaussian(sigma, type, channels)
  local taps = 2 * math.ceil(3 * sigma) + 1
  case(("gaussian of %d taps"):format(taps), type, channels, function(a)
    return a:gaussian(sigma)
  end, function(format)
    local sigmas = format.axes:format(sigma, sigma, 0)
    return {
      npp = taps <= 15 and {
        setup = ("bell = cp.exp(-(cp.arange(%d, dtype='f4') - %d) ** 2 / %g); bell /= bell.sum()"):format(
          taps,
          (taps - 1) / 2,
          2 * sigma ^ 2
        ),
        ("nppi.FilterGaussAdvancedBorder_%s(%s, %d, bell, npp.REPLICATE)"):format(format.npp, SOURCE, taps),
        -- Its own route for five taps of bytes gives other values than it and OpenCV do elsewhere.
        check = taps > 5 or type ~= "u8",
      } or nil,
      npp_separable = separable(format, taps),
      cupy = {
        ("ndimage.gaussian_filter(a, %s, output=out, mode='nearest', truncate=3)"):format(sigmas),
        check = false,
      },
      -- For bytes it rounds the weights to eight bits.
      opencv = {
        ("cv2.GaussianBlur(a, (%d, %d), %g, dst=out, %s)"):format(taps, taps, sigma, REPLICATE),
        outliers = type == "u8" and 5e-3 or 0,
      },
    }
  end)
end

local MEDIAN_BUFFER = [[
  window, anchor, needed = npp.Pair(%d, %d), npp.Pair(%d, %d), ctypes.c_uint()
  nppi.FilterMedianBorderGetBufferSize_%s(npp.size(a), window, ctypes.byref(needed), npp.REPLICATE)
  buffer = cp.empty(needed.value + 1, 'u1')]]

local function median(n, type, channels)
  case(("median(%d)"):format(n), type, channels, function(a)
    return a:median(n)
  end, function(format)
    return {
      -- Beyond these it is very slow, or faults on a large image.
      npp = (n <= 5 or type == "u8" and n <= 9) and {
        setup = MEDIAN_BUFFER:format(n, n, (n - 1) / 2, (n - 1) / 2, format.npp),
        ("nppi.FilterMedianBorder_%s(%s, window, anchor, buffer, npp.REPLICATE)"):format(format.npp, SOURCE),
      } or nil,
      cupy = n <= 5 and ("ndimage.median_filter(a, %s, output=out, mode='nearest')"):format(
        format.axes:format(n, n, 1)
      ) or nil,
      opencv = (n <= 5 or type == "u8") and ("cv2.medianBlur(a, %d, dst=out)"):format(n) or nil,
    }
  end)
end

local function convolve(n, type, channels)
  local rows = {}
  for y = 1, n do
    rows[y] = {}
    for x = 1, n do
      rows[y][x] = (y * n + x - n) / n ^ 4
    end
  end
  local weights = ("weights = (%%s.arange(1, %d + 1, dtype='f4') / %d).reshape(%d, %d)"):format(n * n, n ^ 4, n, n)
  case(("convolve %dx%d"):format(n, n), type, channels, function(a)
    return a:convolve(rows):cast(type)
  end, function(format)
    local name = type == "f32" and "FilterBorder_" or "FilterBorder32f_"
    return {
      npp = {
        setup = weights:format("cp") .. ".ravel()[::-1].copy()",
        ("nppi.%s%s(*npp.window(a, out, %d, %d, weights))"):format(name, format.npp, n, n),
      },
      opencv = { setup = weights:format("np"), ("cv2.filter2D(a, -1, weights, dst=out, %s)"):format(REPLICATE) },
    }
  end)
end

for _, format in ipairs(bench.FORMATS) do
  box(15, unpack(format))
  gaussian(2.3, unpack(format))
  median(3, unpack(format))
  median(5, unpack(format))
  convolve(3, unpack(format))
end
for _, type in ipairs { "u8", "f32" } do
  for _, n in ipairs { 3, 101, 1001 } do
    box(n, type, 1)
  end
  for _, sigma in ipairs { 0.6, 8, 25 } do
    gaussian(sigma, type, 1)
  end
  for _, n in ipairs { 7, 9, 31 } do
    median(n, type, 1)
  end
  convolve(9, type, 1)
end

median(15, "u16", 1)
median(63, "u16", 1)
median(5, "bit", 1)

case("sobel dx", "f32", 1, function(a)
  return (a:sobel())
end, function()
  return {
    npp = { ("nppi.FilterSobelVertBorder_32f_C1R(%s, npp.REPLICATE)"):format(SOURCE), check = false },
    opencv = ("cv2.Sobel(a, cv2.CV_32F, 1, 0, dst=out, %s)"):format(REPLICATE),
  }
end)

-- OpenCV's is on above its level, and not at it.
case("adaptive_threshold(25)", "u8", 1, function(a)
  return a:adaptive_threshold(25, { offset = 4 })
end, function()
  return {
    cupy = { "a >= ndimage.uniform_filter(a, 25, mode='nearest') - 4", check = false },
    opencv = {
      "cv2.adaptiveThreshold(a, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 25, 5, dst=out)",
      tolerance = 0,
    },
  }
end)
