-- From masks to objects.
local components = require "gpuimg.components"
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local define = require("gpuimg.define").family("Objects")

local MASK = { "mask", kinds.mask }
local CONNECTIVITY = {
  "connectivity",
  kinds.such_that("4 or 8", "4|8", function(value)
    return value == 4 or value == 8
  end),
  default = 8,
}

define {
  name = "label",
  arguments = { MASK },
  options = { CONNECTIVITY },
  returns = "gpuimg.Image, integer",
  help = [[`i32` labels and their number, n. Objects are numbered from 1 to n in raster order of their first pixels;
    the background is 0.]],
  example = [[local labels, count = gi.noise(64, 64):gt(200):label()]],
  run = function(mask, options)
    local labels, forest = components.label(mask, options.connectivity)
    local count = core.get(forest, 0, 0)
    if count >= 2 ^ 31 then
      errors.raise("the mask has %.0f objects, more than i32 labels can number", count)
    end
    return labels, count
  end,
}
