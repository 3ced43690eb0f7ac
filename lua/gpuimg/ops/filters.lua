-- Smoothing, derivatives and local thresholds.
local core = require "gpuimg.core"
local kinds = require "gpuimg.kinds"
local linear = require "gpuimg.filters.linear"
local matrix = require "gpuimg.matrix"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Filters")

local MAX_BOX, MAX_SIGMA, MAX_MEDIAN, MAX_WEIGHTS = 65535, 1000, 1023, 1023
---As in runtime/ops/filters/network.h.
local MAX_NETWORK_SIZE = 7
---As in runtime/ops/filters/majority.c.
local MAX_MAJORITY_SIZE, MAJORITY_SLACK = 15, 288

local IMG, BORDER = { "img", kinds.image }, { "border", kinds.border, default = "replicate" }
local box_size = kinds.integer(1, MAX_BOX)

---The type of a weighted mean.
---@param img gpuimg.Image
---@return gpuimg.Type
local function mean_type(img)
  return img.type == "bit" and "f32" or img.type
end

define {
  name = "box",
  arguments = { IMG, { "width", box_size }, { "height", box_size, optional = true } },
  options = { BORDER },
  help = [[The mean of the rectangle around each pixel, square if there is no `height`.
    It keeps the type, rounded with ties to even; `bit` gives `f32`. An even size reaches further up and to the left.]],
  example = [[gi.noise(64, 48):box(15)]],
  run = function(img, width, height, options)
    return linear.box(img, width, height or width, options.border, mean_type(img))
  end,
}

define {
  name = "gaussian",
  arguments = {
    IMG,
    { "sigma", kinds.within(0, MAX_SIGMA) },
  },
  options = { BORDER },
  help = "A Gaussian blur with the radius ceil(3 sigma). It keeps the type, rounded; `bit` gives `f32`.",
  example = [[gi.noise(64, 48):gaussian(1.5)]],
  run = function(img, sigma, options)
    return linear.gaussian(img, sigma, math.ceil(3 * sigma), options.border, mean_type(img))
  end,
}

define {
  name = "median",
  arguments = { IMG, { "size", kinds.odd(MAX_MEDIAN) } },
  options = { BORDER },
  help = [[The median of the square around each pixel, per channel. NaN is skipped; where that leaves an even number of
    samples, it is the lower of the middle two.]],
  example = [[gi.noise(64, 48):median(5)]],
  run = function(img, size, options)
    if size == 1 then
      return img
    elseif img.type == "bit" and size <= MAX_MAJORITY_SIZE then
      local half, slack = (size - 1) / 2, math.ceil(MAJORITY_SLACK / img.channels)
      local source = pixel.pad(img, half, half, half + slack, half, options.border)
      return core.apply("majority", { source }, { size = size }, core.shape(img))
    elseif img.type == "bit" then
      -- The rounded mean of zeros and ones is their majority.
      return core.cast(linear.box(img, size, size, options.border, "u8"), "bit")
    end
    local small = size <= MAX_NETWORK_SIZE and img.channels <= pixel.NARROW_CHANNELS
    local source = linear.bordered(img, size, size, options.border)
    return core.apply(small and "median_small" or "median_large", { source }, { size = size }, core.shape(img))
  end,
}

define {
  name = "convolve",
  arguments = {
    IMG,
    {
      "weights",
      matrix.kind(
        ("rows of finite numbers such as {{1, 2, 1}}, of one length and at most %d each way"):format(MAX_WEIGHTS),
        { 1, 1 },
        { MAX_WEIGHTS, MAX_WEIGHTS }
      ),
    },
  },
  options = { BORDER },
  help = [[The weighted sum of the window around each pixel, in the arithmetic type. The weights are neither mirrored
    nor normalised, and the pixel lies under the one at (floor(w / 2), floor(h / 2)).]],
  example = [[gi.noise(64, 48):convolve({{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}}):cast("u8")]],
  run = function(img, weights, options)
    return linear.convolve(img, weights, options.border)
  end,
}

define {
  name = "sobel",
  arguments = { IMG },
  options = { BORDER },
  returns = "gpuimg.Image, gpuimg.Image",
  help = [[The 3x3 Sobel derivatives dx and dy, in the arithmetic type. They are positive where values rise to the right
    and downwards, and 8 for a slope of 1.]],
  example = [[gi.magnitude(gi.noise(64, 48):sobel())]],
  run = function(img, options)
    local slope, smooth, name = { -1, 0, 1 }, { 1, 2, 1 }, types.arithmetic(img)
    return linear.separable(img, slope, smooth, options.border, name),
      linear.separable(img, smooth, slope, options.border, name)
  end,
}

---@type table<string, fun(img: gpuimg.Image, size: integer, options: table): gpuimg.Image>
local levels = {}

function levels.mean(img, size, options)
  return linear.box(img, size, size, options.border, mean_type(img))
end

function levels.gaussian(img, size, options)
  local sigma = 0.3 * ((size - 1) / 2 - 1) + 0.8
  return linear.gaussian(img, sigma, (size - 1) / 2, options.border, mean_type(img))
end

function levels.sauvola(img, size, options)
  local info, border, real = types.info[img.type], options.border, types.arithmetic(img)
  -- Squares are exact in twice the bits.
  local squared = info.bits <= 8 and "u16" or info.bits == 16 and "u32" or img.type == "f32" and "f32" or "f64"
  local wide = info.bits == 16 and core.cast(img, "f64") or img
  real = info.bits == 16 and "f64" or real
  local squared_border = type(border) == "number" and core.cast_number(border, img.type) ^ 2 or border
  local mean = linear.box(img, size, size, border, real)
  local variance = linear.box(core.cast(wide * wide, squared), size, size, squared_border, real) - mean * mean
  local half_range = info.float and 0.5 or (info.highest - info.lowest) / 2
  return mean * (variance:maximum(0):sqrt() * (options.k / half_range) + (1 - options.k))
end

---How far rounding can lift a float's mean above the value of a flat window, as a share of it.
local SLACK = { f32 = 2 ^ -17, f64 = 2 ^ -40 }

define {
  name = "adaptive_threshold",
  arguments = { IMG, { "size", kinds.odd(MAX_BOX) } },
  options = {
    { "method", kinds.choice { "mean", "gaussian", "sauvola" }, default = "mean" },
    { "offset", kinds.finite, default = 0 },
    { "k", kinds.finite, default = 0.2 },
    BORDER,
  },
  help = [[`bit`: on where a sample is at or above its local level minus `offset`, so blank paper is on. The level is
    the `box` of that size, its Gaussian mean with OpenCV's sigma, or Sauvola's m (1 + k (s / R - 1)), where m and s are
    the box's mean and deviation and R is half the type's range, 0.5 for floats.]],
  example = [[gi.noise(64, 48):adaptive_threshold(25, {method = "sauvola"})]],
  run = function(img, size, options)
    local level = levels[options.method](img, size, options)
    local slack = SLACK[img.type == "bit" and "f32" or img.type]
    level = slack and level - level:abs() * slack or level
    return img:ge(options.offset ~= 0 and level - options.offset or level)
  end,
}
