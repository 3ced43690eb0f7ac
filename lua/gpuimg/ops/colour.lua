-- Colour spaces. The formulas are in runtime/pixel/colour.h and lab.h.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Colour")

---@alias gpuimg.Conversion fun(name: gpuimg.Type, a: gpuimg.Image, b: gpuimg.Image, c: gpuimg.Image): ...: gpuimg.Image

local formula, pick = core.formula, core.pick

define {
  name = "gray",
  arguments = {
    {
      "img",
      kinds.image_with("a grey or RGB image, with or without alpha (see extract)", function(channels)
        return channels <= 4
      end),
    },
  },
  help = [[One channel of the same type: 0.299 R + 0.587 G + 0.114 B, for integers as
    (9798 R + 19235 G + 3735 B + 16384) >> 15. Grey stays as it is, and alpha is dropped.]],
  example = [[gi.noise(8, 8, {channels = 3}):gray()]],
  run = function(img)
    return img.channels <= 2 and pick(img, 0) or formula("gray", img.type, pick(img, 0), pick(img, 1), pick(img, 2))
  end,
}

---@type gpuimg.Conversion
local function unchanged(_, ...)
  return ...
end

---@type gpuimg.Conversion
local function reversed(_, a, b, c)
  return c, b, a
end

---A conversion in which each channel is a formula of all three.
---@param first string
---@param second string
---@param third string
---@return gpuimg.Conversion
local function by_formulas(first, second, third)
  return function(name, a, b, c)
    return formula(first, name, a, b, c), formula(second, name, a, b, c), formula(third, name, a, b, c)
  end
end

---@param name gpuimg.Type
---@param step string
---@param a gpuimg.Image
---@param b? gpuimg.Image
---@param c? gpuimg.Image
---@return gpuimg.Image
local function lab_step(name, step, a, b, c)
  return formula(name == "u8" and "byte_" .. step or step, name == "u8" and "f32" or name, a, b, c)
end

---@type table<string, {from_rgb: gpuimg.Conversion, to_rgb: gpuimg.Conversion}>
local SPACES = {
  rgb = { from_rgb = unchanged, to_rgb = unchanged },
  bgr = { from_rgb = reversed, to_rgb = reversed },
  ycbcr = {
    from_rgb = function(name, r, g, b)
      local y = formula("gray", name, r, g, b)
      return y, formula("cb_of", name, b, y), formula("cr_of", name, r, y)
    end,
    to_rgb = by_formulas("red_of", "green_of", "blue_of"),
  },
  hsv = {
    from_rgb = by_formulas("hue", "saturation", "value"),
    to_rgb = by_formulas("red_of_hsv", "green_of_hsv", "blue_of_hsv"),
  },
  lab = {
    from_rgb = function(name, r, g, b)
      r, g, b = lab_step(name, "from_srgb", r), lab_step(name, "from_srgb", g), lab_step(name, "from_srgb", b)
      local x = lab_step(name, "x_of_rgb", r, g, b)
      local y = lab_step(name, "y_of_rgb", r, g, b)
      local z = lab_step(name, "z_of_rgb", r, g, b)
      return lab_step(name, "l_of_y", y), lab_step(name, "a_of_xy", x, y), lab_step(name, "b_of_yz", y, z)
    end,
    to_rgb = function(name, l, a, b)
      local x, y, z = lab_step(name, "x_of_lab", l, a), lab_step(name, "y_of_lab", l), lab_step(name, "z_of_lab", l, b)
      local red, green = lab_step(name, "red_of_xyz", x, y, z), lab_step(name, "green_of_xyz", x, y, z)
      return red, green, lab_step(name, "blue_of_xyz", x, y, z)
    end,
  },
}
local ORDERS_OF_RGB = { rgb = true, bgr = true }

local space = kinds.choice { "rgb", "bgr", "hsv", "ycbcr", "lab" }

define {
  name = "convert",
  arguments = {
    {
      "img",
      kinds.image_with("an image of 3 channels, or 4 with alpha (see extract)", function(channels)
        return channels == 3 or channels == 4
      end),
    },
    { "from", space },
    { "to", space },
  },
  help = [[From one colour space to another, on OpenCV's scales. For `u8`, hue is 0..179, L is times 2.55, and a, b, Cb
    and Cr are around 128. For floats, RGB is 0..1, hue 0..360, L 0..100, and Cb and Cr are around 0.5. Alpha passes
    through.]],
  example = [[local hsv = gi.noise(8, 8, {channels = 3}):convert("rgb", "hsv")
local red = hsv:in_range({0, 100, 100}, {10, 255, 255})]],
  run = function(img, from, to)
    local _, _, channels, name = core.shape(img)
    if from == to then
      return img
    elseif name ~= "u8" and not types.info[name].float and not (ORDERS_OF_RGB[from] and ORDERS_OF_RGB[to]) then
      errors.raise('the image must be u8, or a float with RGB in 0..1, got %s; use rescale("f32", {from = ...})', name)
    end
    local a, b, c = SPACES[to].from_rgb(name, SPACES[from].to_rgb(name, pick(img, 0), pick(img, 1), pick(img, 2)))
    local result = core.join(core.join(a, b), c)
    return channels == 4 and core.join(result, pick(img, 3)) or result
  end,
}
