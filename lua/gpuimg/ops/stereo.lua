-- Depth from a rectified pair.
local clean_up = require "gpuimg.stereo.clean_up"
local core = require "gpuimg.core"
local cost = require "gpuimg.stereo.cost"
local entries = require "gpuimg.entries"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local pixel = require "gpuimg.pixel"
local define = require("gpuimg.define").family("Hamming and stereo")

local METHODS = { "sgm", "bm", "bp", "csbp" }

---As in runtime/pixel/stereo/paths.h.
local MAX_PENALTY = 7936
---Its sum of costs then fits 16 bits.
local MAX_BLOCK = 41
local MAX_MEDIAN = 31
---An `f32` holds every whole number up to twice this.
local MAX_DISPARITY = 2 ^ 23

local penalty = kinds.integer(0, MAX_PENALTY)
local paths = kinds.such_that("2, 4 or 8", "2|4|8", function(value)
  return value == 2 or value == 4 or value == 8
end)
local view = kinds.image_with("a grey or RGB image of u8 or u16 (see rescale)", function(channels, name)
  return channels <= 4 and (name == "u8" or name == "u16")
end)
local costs = kinds.image_with("an image of u8 (see cast)", function(_, name)
  return name == "u8"
end)
local range = kinds.such_that("a number that is not negative", "number", function(value)
  return type(value) == "number" and value >= 0
end)

---@type table<string, gpuimg.StereoMethod>
local methods = {}
for _, name in ipairs(METHODS) do
  methods[name] = require("gpuimg.stereo." .. name)
end

define {
  name = "aggregate",
  arguments = { { "cost", costs } },
  options = { { "p1", penalty, default = 10 }, { "p2", penalty, default = 120 }, { "paths", paths, default = 8 } },
  help = [[`u16`: the sum of Hirschmüller's path costs, from `u8` costs with a channel per disparity. A path starts at
    the image's edge with the plain cost, and pays `p1` to change its disparity by 1 and `p2` to change it by more. Two
    paths follow the rows, four the columns too, and eight the diagonals too.]],
  example = "local left = gi.noise(64, 48):census()\nleft:hamming_cost(left, {disparities = 16}):aggregate():argmin()",
  run = function(volume, options)
    local width, height, channels = core.shape(volume)
    return core.apply("aggregate", { volume }, options, width, height, channels, "u16")
  end,
}

---Fills in the method's own options, and refuses those of the others.
---@param name string
---@param options table
local function complete(name, options)
  local defaults = methods[name].defaults
  for _, other in ipairs(METHODS) do
    for option in entries(methods[other].defaults) do
      if options[option] ~= nil and defaults[option] == nil then
        errors.raise("option '%s' is for method %q, not %q", option, other, name)
      end
    end
  end
  for option, default in entries(defaults) do
    options[option] = options[option] or default
  end
end

define {
  name = "stereo",
  arguments = { { "left", view }, { "right", view } },
  options = {
    { "method", kinds.choice(METHODS), default = "sgm" },
    { "disparities", kinds.channels, default = 128 },
    { "min_disparity", kinds.integer(-MAX_DISPARITY, MAX_DISPARITY), default = 0 },
    { "subpixel", kinds.boolean, default = true },
    { "uniqueness", kinds.integer(0, 99), default = 3 },
    { "lr_check", kinds.boolean, default = true },
    { "median", kinds.odd(MAX_MEDIAN), default = 5 },
    { "speckle_size", kinds.integer(0, kinds.MAX_EXTENT - 1), default = 100 },
    { "speckle_range", range, default = 1 },
    { "fill", kinds.boolean, default = false },
    { "p1", penalty },
    { "p2", penalty },
    { "paths", paths },
    { "levels", kinds.integer(1, 8) },
    { "iterations", kinds.integer(1, 1000) },
    { "block", kinds.odd(MAX_BLOCK) },
  },
  help = [[`f32`: for each pixel of the left view of a rectified pair, how far to the left it lies in the right view,
    or NaN where that is unknown. `sgm` is semi-global matching, with `p1` (18), `p2` (90) and `paths` (8).
    `bm` sums the costs over a square of `block` (9) pixels a side.
    `bp` is belief propagation, with `p1` (6), `p2` (24), `levels` (4) and `iterations` (2) on each; `csbp` is the same
    on a few candidates, so that its memory does not grow with `disparities`.]],
  example = "local left = gi.noise(64, 48)\ngi.stereo(left, left:shift(-5, 0), {disparities = 16})",
  run = function(left, right, options)
    pixel.check_same_size(left, right, "the left and right views")
    if right.channels ~= left.channels or right.type ~= left.type then
      errors.raise("the views must have one type and channel count, got %s and %s", left, right)
    end
    local name = options.method
    options.method = nil
    complete(name, options)
    return clean_up(methods[name].winners(cost.features(left, right), options), options)
  end,
}
