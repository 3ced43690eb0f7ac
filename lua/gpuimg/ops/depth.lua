-- What follows a disparity map: sharper edges, points in space, and a file of those.
local core = require "gpuimg.core"
local kinds = require "gpuimg.kinds"
local matrix = require "gpuimg.matrix"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Hamming and stereo")

local DISPARITY = { "disparity", kinds.one_channel }
local RGB = { "r", "g", "b" }
local NAN = 0 / 0

local guide_kind = kinds.image_with("a grey or colour image", function(channels)
  return channels <= 4
end)

local positive = kinds.such_that("a number above 0", "number", function(value)
  return type(value) == "number" and value > 0
end)

define {
  name = "refine_disparity",
  arguments = { DISPARITY, { "guide", guide_kind } },
  options = {
    { "radius", kinds.integer(1, 32), default = 3 },
    { "iterations", kinds.integer(0, 100), default = 1 },
    { "sigma", positive, default = 10 },
  },
  help = [[`f32`: moves steps in disparity to the guide's edges, by up to `radius` pixels an iteration. A pixel near a
    step takes the value, its own or one from `radius` away, that agrees best with the pixels of a like colour around
    it. `sigma` is how far such colours differ; a guide that is not `u8` is stretched over 0..255 first. NaN stays, and
    has no say.]],
  example = [[
local x = gi.coords(64, 48)
gi.where(x:lt(30), 20, 5):refine_disparity(gi.where(x:lt(32), 200, 50))]],
  run = function(disparity, guide, options)
    pixel.check_same_size(disparity, guide, "the disparity and the guide")
    local radius, width, height = options.radius, disparity.width, disparity.height
    local function with_margin(img, border)
      return pixel.view(img, -radius, -radius, width + 2 * radius, height + 2 * radius, border)
    end
    if guide.type ~= "u8" then
      guide = guide:extract(RGB):rescale("u8")
    end
    -- The fourth channel makes a pixel one word.
    local colours = with_margin(guide:extract { "r", "g", "b", "b" }, 0)
    local result = core.cast(disparity, "f32")
    for _ = 1, options.iterations do
      result = core.apply("refine_disparity", { with_margin(result, NAN), colours }, options, width, height, 1, "f32")
    end
    return result
  end,
}

define {
  name = "reproject",
  arguments = { DISPARITY, { "Q", matrix.kind("4 rows of 4 finite numbers", { 4, 4 }, { 4, 4 }) } },
  help = [[`f32` X, Y and Z for each pixel: Q times (x, y, disparity, 1), over its fourth element. All three are NaN
    where one is not finite. Q is as from OpenCV's `stereoRectify`.]],
  example = [[
local focal, baseline, cx, cy = 720, 0.54, 32, 24
local Q = {{1, 0, 0, -cx}, {0, 1, 0, -cy}, {0, 0, 0, focal}, {0, 0, 1 / baseline, 0}}
print(gi.new(64, 48, {fill = 20}):reproject(Q):get(32, 24)[3])]],
  run = function(disparity, Q)
    local width, height = core.shape(disparity)
    local values = matrix.flat(Q)
    return core.apply("reproject", { core.cast(disparity, "f32") }, { matrix = values }, width, height, 3, "f32")
  end,
}

local points_kind = kinds.image_with("an image of X, Y and Z (see reproject and merge)", function(channels)
  return channels == 3
end)
local colours_kind = kinds.image_with("a grey or colour u8 image (see rescale)", function(channels, name)
  return channels <= 4 and name == "u8"
end)

define {
  name = "save_ply",
  arguments = { { "path", kinds.path }, { "xyz", points_kind } },
  options = { { "colors", colours_kind } },
  returns = "",
  help = [[Writes the finite points as a binary PLY file, whole or not at all: floats, or doubles where a float would
    not hold the type. `colors` has the size of `xyz`; its alpha is dropped.]],
  example = [[gi.save_ply(os.tmpname() .. ".ply", gi.noise(64, 48, {type = "f32", channels = 3}))]],
  run = function(path, xyz, options)
    local colours = options.colors
    if colours then
      pixel.check_same_size(xyz, colours, "the points and their colors")
      colours = colours:extract(RGB)
    end
    core.save_ply(path, core.cast(xyz, types.arithmetic(xyz)), colours)
  end,
}
