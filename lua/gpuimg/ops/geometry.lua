-- Turning, scaling and warping.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local geometry = require "gpuimg.geometry"
local kinds = require "gpuimg.kinds"
local matrix = require "gpuimg.matrix"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Geometry")

---The longest step between samples that `warp` leaves to interpolation alone.
local LONGEST_STEP = 1.5

local IMG, BORDER = { "img", kinds.image }, { "border", kinds.border, default = 0 }
local METHOD = { "method", kinds.choice { "nearest", "linear", "area" } }

---Masks and labels must not be blended.
---@param name gpuimg.Type
---@param method? string
---@return boolean nearest
---@return gpuimg.Type result
local function sampling(name, method)
  local nearest = method == "nearest" or not method and (name == "bit" or name == "u32" or name == "i32")
  return nearest, name == "bit" and not nearest and "f32" or name
end

---@param inputs gpuimg.Image[] The source, then any maps.
---@param to_source? number[] A matrix in place of those.
---@param width integer
---@param height integer
---@param options table
---@return gpuimg.Image
local function sample(inputs, to_source, width, height, options)
  local _, _, channels, given = core.shape(inputs[1])
  local nearest, name = sampling(given, options.method)
  local parameters = geometry.with_border({ matrix = to_source, nearest = nearest }, options.border, given)
  local sampled = name == "bit" and "u8" or name
  inputs[1] = core.cast(inputs[1], sampled)
  local result = core.apply(to_source and "warp" or "remap", inputs, parameters, width, height, channels, sampled)
  return core.cast(result, name)
end

define {
  name = "transpose",
  arguments = { IMG },
  help = "Exchanges rows and columns: out(x, y) = in(y, x).",
  example = [[gi.noise(64, 48):transpose()]],
  run = function(img)
    return geometry.transpose(img)
  end,
}

define {
  name = "rotate",
  arguments = { IMG, { "degrees", kinds.finite } },
  options = { METHOD, BORDER },
  help = [[Turns the image anticlockwise about its centre, on a canvas that grows to fit. Multiples of 90 move whole
    pixels; other angles are sampled as by `warp`.]],
  example = [[gi.noise(64, 48):rotate(-2.5, {border = 255})]],
  run = function(img, degrees, options)
    local width, height, _, name = core.shape(img)
    degrees = math.fmod(degrees, 360)
    if degrees % 90 == 0 then
      local quarters = degrees / 90 % 4
      local turned = quarters == 0 and img
        or quarters == 2 and img:flip("x"):flip("y")
        or geometry.transpose(img, 2 - quarters)
      return core.cast(turned, (select(2, sampling(name, options.method))))
    end
    local cos, sin = math.cos(math.rad(degrees)), math.sin(math.rad(degrees))
    local across = math.ceil(width * math.abs(cos) + height * math.abs(sin) - 1e-6)
    local down = math.ceil(height * math.abs(cos) + width * math.abs(sin) - 1e-6)
    local x, y = (across - 1) / 2, (down - 1) / 2
    local left, top = (width - 1) / 2 - cos * x + sin * y, (height - 1) / 2 - sin * x - cos * y
    return sample({ img }, { cos, -sin, left, sin, cos, top, 0, 0, 1 }, across, down, options)
  end,
}

define {
  name = "resize",
  arguments = { IMG, { "width", kinds.size }, { "height", kinds.size } },
  options = { METHOD },
  help = [[The same ground at another size. "nearest" takes the pixel under each centre, "linear" blends the four around
    it, and "area" averages all that a pixel covers. The default is "area" along an axis that shrinks and "linear" along
    one that grows, so it never aliases; for `bit`, `u32` and `i32` it is "nearest". Blending `bit` gives `f32`.]],
  example = [[gi.noise(64, 48):resize(40, 30)]],
  run = function(img, width, height, options)
    local from_width, from_height, _, given = core.shape(img)
    local nearest, name = sampling(given, options.method)
    if width == from_width and height == from_height then
      return core.cast(img, name)
    end
    local method = nearest and "nearest" or options.method
    local across = method or width < from_width and "area" or "linear"
    local down = method or height < from_height and "area" or "linear"
    return core.cast(geometry.resize(img, width, height, across, down, name == "bit" and "u8" or name), name)
  end,
}

---The size to shrink an axis of the source to, if the samples around (x, y) lie far apart on it.
---@param m number[] From the result to the source; changed to match.
---@param row integer Where the axis starts in it, from 0.
---@param from integer
---@param x number
---@param y number
---@return integer
local function matching_size(m, row, from, x, y)
  local w = m[7] * x + m[8] * y + m[9]
  local position = (m[row + 1] * x + m[row + 2] * y + m[row + 3]) / w
  local step = math.sqrt((m[row + 1] - position * m[7]) ^ 2 + (m[row + 2] - position * m[8]) ^ 2) / math.abs(w)
  if not (step > LONGEST_STEP and step < math.huge) then
    return from
  end
  local to = math.max(math.floor(from / step + 0.5), 1)
  local scale = to / from
  for i = 1, 3 do
    m[row + i] = scale * m[row + i] + (scale - 1) / 2 * m[6 + i]
  end
  return to
end

define {
  name = "warp",
  arguments = { IMG, { "matrix", matrix.kind("two or three rows of three finite numbers", { 2, 3 }, { 3, 3 }) } },
  options = { { "width", kinds.size }, { "height", kinds.size }, METHOD, BORDER },
  help = [[An affine (2x3) or perspective (3x3) transform, whose matrix takes the source's (x, y, 1) to the result's.
    Pixels' centres are at whole positions, and the size stays unless `width` or `height` is given. The default, "area",
    is "linear" after shrinking the source where the matrix shrinks it by more than 1.5; for `bit`, `u32` and `i32` it
    is "nearest".]],
  example = [[gi.noise(64, 48):warp({{1, 0.2, 0}, {0, 1, 3.5}}, {width = 74})]],
  run = function(img, rows, options)
    local to_source = matrix.inverse(rows)
    if not to_source then
      return errors.raise("the matrix has no inverse: it flattens the image to a line or a point")
    end
    local from_width, from_height, _, given = core.shape(img)
    local width, height = options.width or from_width, options.height or from_height
    local nearest, name = sampling(given, options.method)
    if not nearest and options.method ~= "linear" then
      local x, y, border = (width - 1) / 2, (height - 1) / 2, options.border
      local across = matching_size(to_source, 0, from_width, x, y)
      local down = matching_size(to_source, 3, from_height, x, y)
      if across < from_width or down < from_height then
        options.border = type(border) == "number" and core.cast_number(border, given) or border
        img = geometry.resize(img, across, down, "area", "area", name)
      end
    end
    return sample({ img }, to_source, width, height, options)
  end,
}

define {
  name = "remap",
  arguments = { IMG, { "xs", kinds.one_channel }, { "ys", kinds.one_channel } },
  options = { { "method", kinds.choice { "nearest", "linear" } }, BORDER },
  help = [[out(x, y) = in(xs(x, y), ys(x, y)), with the size of the two maps. The default is "linear", and "nearest" for
    `bit`, `u32` and `i32`. A NaN position gives the border's number, or 0.]],
  example = "local x, y = gi.coords(64, 48)\ngi.noise(64, 48):remap(x + 3 * (y / 4):sin(), y)",
  run = function(img, xs, ys, options)
    pixel.check_same_size(xs, ys, "the maps")
    local inputs = { img, core.cast(xs, types.arithmetic(xs)), core.cast(ys, types.arithmetic(ys)) }
    local width, height = core.shape(xs)
    return sample(inputs, nil, width, height, options)
  end,
}
