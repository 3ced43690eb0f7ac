-- Colour spaces. The formulas are in runtime/pixel/colour.h.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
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

-- Linear sRGB to XYZ over the D65 white, and back.
local TO_XYZ = {
  { 0.412453 / 0.950456, 0.357580 / 0.950456, 0.180423 / 0.950456 },
  { 0.212671, 0.715160, 0.072169 },
  { 0.019334 / 1.088754, 0.119193 / 1.088754, 0.950227 / 1.088754 },
}
local FROM_XYZ = {
  { 3.2404813432 * 0.950456, -1.5371515163, -0.4985363262 * 1.088754 },
  { -0.9692549500 * 0.950456, 1.8759900015, 0.0415559266 * 1.088754 },
  { 0.0556466391 * 0.950456, -0.2040413384, 1.0573110696 * 1.088754 },
}

---Applies one formula to each of three floats, then the matrix, then another formula.
---@param first string
---@param matrix number[][]
---@param last string
---@param ... gpuimg.Image
---@return gpuimg.Image ...
local function through_matrix(first, matrix, last, ...)
  local linear, results = { ... }, {}
  for i, channel in ipairs(linear) do
    linear[i] = formula(first, channel.type, channel)
  end
  for i, row in ipairs(matrix) do
    results[i] = formula(last, linear[1].type, linear[1] * row[1] + linear[2] * row[2] + linear[3] * row[3])
  end
  return unpack(results)
end

---@type gpuimg.Conversion
local function unchanged(_, ...)
  return ...
end

---@type gpuimg.Conversion
local function reversed(_, a, b, c)
  return c, b, a
end

---Conversions may return floats for `u8`, on that type's scale.
---@type table<string, {from_rgb: gpuimg.Conversion, to_rgb: gpuimg.Conversion}>
local SPACES = {
  rgb = { from_rgb = unchanged, to_rgb = unchanged },
  bgr = { from_rgb = reversed, to_rgb = reversed },
  ycbcr = {
    from_rgb = function(name, r, g, b)
      local y = formula("gray", name, r, g, b)
      return y, formula("cb_of", name, b, y), formula("cr_of", name, r, y)
    end,
    to_rgb = function(name, ...)
      return formula("red_of", name, ...), formula("green_of", name, ...), formula("blue_of", name, ...)
    end,
  },
  hsv = {
    from_rgb = function(name, r, g, b)
      return formula("hue", name, r, g, b), formula("saturation", name, r, g, b), r:maximum(g):maximum(b)
    end,
    to_rgb = function(name, h, s, v)
      local sixths = h * (name == "u8" and 1 / 30 or 1 / 60)
      s, v = name == "u8" and s * (1 / 255) or s, core.cast(v, sixths.type)
      local function primary(offset)
        return formula("hsv_primary", sixths.type, sixths + offset, s, v)
      end
      return primary(5), primary(3), primary(1)
    end,
  },
  lab = {
    from_rgb = function(name, r, g, b)
      if name == "u8" then
        r, g, b = r * (1 / 255), g * (1 / 255), b * (1 / 255)
      end
      local x, y, z = through_matrix("from_srgb", TO_XYZ, "to_lab", r, g, b)
      if name == "u8" then
        return y * (116 * 2.55) - 16 * 2.55, (x - y) * 500 + 128, (y - z) * 200 + 128
      end
      return y * 116 - 16, (x - y) * 500, (y - z) * 200
    end,
    to_rgb = function(name, l, a, b)
      if name == "u8" then
        l, a, b = l * (1 / 2.55), a - 128, b - 128
      end
      local y = (l + 16) * (1 / 116)
      local red, green, blue = through_matrix("from_lab", FROM_XYZ, "to_srgb", y + a * 0.002, y, y - b * 0.005)
      if name == "u8" then
        return red * 255, green * 255, blue * 255
      end
      return red, green, blue
    end,
  },
}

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
    local name, only_reorders = img.type, from:find("^[rb]g[rb]$") and to:find("^[rb]g[rb]$")
    if from == to then
      return img
    elseif name ~= "u8" and not name:find("^f") and not only_reorders then
      errors.raise('the image must be u8, or a float with RGB in 0..1, got %s; use rescale("f32", {from = ...})', name)
    end
    local channels = { pick(img, 0), pick(img, 1), pick(img, 2) }
    for _, step in ipairs { SPACES[from].to_rgb, SPACES[to].from_rgb } do
      for i, channel in ipairs { step(name, unpack(channels)) } do
        channels[i] = core.cast(channel, name)
      end
    end
    local result = core.join(core.join(channels[1], channels[2]), channels[3])
    return img.channels == 4 and core.join(result, pick(img, 3)) or result
  end,
}
