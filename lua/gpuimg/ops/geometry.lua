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
---@param img gpuimg.Image
---@param method? string
---@return boolean nearest
---@return gpuimg.Type result
local function sampling(img, method)
  local name = img.type
  local nearest = method == "nearest" or not method and (name == "bit" or name == "u32" or name == "i32")
  return nearest, name == "bit" and not nearest and "f32" or name
end

---@param operation "warp"|"remap"
---@param inputs gpuimg.Image[] The source, then any maps.
---@param to_source? number[]
---@param size {width: integer, height: integer}
---@param options table
---@return gpuimg.Image
local function sample(operation, inputs, to_source, size, options)
  local nearest, name = sampling(inputs[1], options.method)
  local parameters = geometry.with_border({ matrix = to_source, nearest = nearest }, options.border, inputs[1].type)
  local source = pixel.unpacked(core.cast(inputs[1], name))
  inputs[1] = source
  return core.cast(
    core.apply(operation, inputs, parameters, size.width, size.height, source.channels, source.type),
    name
  )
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
    local width, height = core.shape(img)
    degrees = math.fmod(degrees, 360)
    if degrees % 90 == 0 then
      local quarters = degrees / 90 % 4
      local turned = quarters == 0 and img
        or quarters == 2 and img:flip("x"):flip("y")
        or geometry.transpose(img, 2 - quarters)
      return core.cast(turned, (select(2, sampling(img, options.method))))
    end
    local cos, sin = math.cos(math.rad(degrees)), math.sin(math.rad(degrees))
    local function fitting(along, other)
      return math.ceil(along * math.abs(cos) + other * math.abs(sin) - 1e-6)
    end
    local size = { width = fitting(width, height), height = fitting(height, width) }
    local x, y = (size.width - 1) / 2, (size.height - 1) / 2
    local left, top = (width - 1) / 2 - cos * x + sin * y, (height - 1) / 2 - sin * x - cos * y
    return sample("warp", { img }, { cos, -sin, left, sin, cos, top, 0, 0, 1 }, size, options)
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
    local nearest, name = sampling(img, options.method)
    if width == img.width and height == img.height then
      return core.cast(img, name)
    end
    local method = nearest and "nearest" or options.method
    local across = method or width < img.width and "area" or "linear"
    local down = method or height < img.height and "area" or "linear"
    return core.cast(geometry.resize(img, width, height, across, down, name == "bit" and "u8" or name), name)
  end,
}

---Shrinks the source along each axis on which the samples at the result's centre lie far apart.
---@param img gpuimg.Image
---@param m number[] From the result to the source; changed to match.
---@param size {width: integer, height: integer}
---@param name gpuimg.Type
---@return gpuimg.Image
local function shrunk_to_match(img, m, size, name)
  local x, y, from = (size.width - 1) / 2, (size.height - 1) / 2, { img.width, img.height }
  local to, w = {}, m[7] * x + m[8] * y + m[9]
  for axis = 1, 2 do
    local row = 3 * axis - 3
    local position = (m[row + 1] * x + m[row + 2] * y + m[row + 3]) / w
    local step = math.sqrt((m[row + 1] - position * m[7]) ^ 2 + (m[row + 2] - position * m[8]) ^ 2) / math.abs(w)
    to[axis] = step > LONGEST_STEP and step < math.huge and math.max(math.floor(from[axis] / step + 0.5), 1)
      or from[axis]
    local scale = to[axis] / from[axis]
    for i = 1, 3 do
      m[row + i] = scale * m[row + i] + (scale - 1) / 2 * m[6 + i]
    end
  end
  return (to[1] < from[1] or to[2] < from[2]) and geometry.resize(img, to[1], to[2], "area", "area", name) or img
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
    rows[3] = rows[3] or { 0, 0, 1 }
    local to_source = matrix.inverse(matrix.flat(rows))
    if not to_source then
      return errors.raise("the matrix has no inverse: it flattens the image to a line or a point")
    end
    local size = { width = options.width or img.width, height = options.height or img.height }
    local nearest, name = sampling(img, options.method)
    if not nearest and options.method ~= "linear" then
      local border = options.border
      options.border = type(border) == "number" and core.cast_number(border, img.type) or border
      img = shrunk_to_match(img, to_source, size, name)
    end
    return sample("warp", { img }, to_source, size, options)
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
    return sample("remap", inputs, nil, xs, options)
  end,
}
