-- Comparing images by their bits.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local fold = require "gpuimg.fold"
local kinds = require "gpuimg.kinds"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Hamming and stereo")

local MAX_WINDOW = 31

local window = kinds.odd(MAX_WINDOW)

---@param img gpuimg.Image
---@return integer
local function pixel_bits(img)
  return img.channels * types.info[img.type].bits
end

define {
  name = "census",
  arguments = { { "img", kinds.one_channel } },
  options = {
    { "width", window, default = 9 },
    { "height", window, default = 7 },
    { "symmetric", kinds.boolean, default = true },
    { "border", kinds.border, default = "replicate" },
  },
  help = [[Each pixel's window as bits in `u32`, with more channels past 32 bits. A bit is set where a pixel before the
    centre is less than its mirror image or, if not `symmetric`, where a neighbour is less than the centre. Bits follow
    raster order, from bit 0.]],
  example = [[gi.noise(64, 48):census{width = 5, height = 5, symmetric = false}]],
  run = function(img, options)
    local width, height, _, name = core.shape(img)
    local across, down = options.width - 1, options.height - 1
    local bits = (options.width * options.height - 1) / (options.symmetric and 2 or 1)
    if bits == 0 then
      errors.raise("a 1x1 window has no neighbours: 'width' or 'height' must be at least 3")
    end
    local bordered = pixel.view(img, -across / 2, -down / 2, width + across, height + down, options.border)
    local parameters = { width = options.width, height = options.height, symmetric = options.symmetric }
    local samples = core.cast(bordered, name == "bit" and "u8" or name)
    return core.apply("census", { samples }, parameters, width, height, math.ceil(bits / 32), "u32")
  end,
}

define {
  name = "hamming",
  arguments = { { "a", kinds.operand }, { "b", kinds.operand } },
  help = "`u16`: the number of bits that differ at each pixel, over all channels. The operands are as for `bxor`.",
  example = [[gi.noise(64, 48):census():hamming(gi.noise(64, 48, {seed = 1}):census())]],
  run = function(a, b)
    local different = pixel.first_image(a, b).bxor(a, b)
    if pixel_bits(different) > types.info.u16.highest then
      errors.raise("a pixel may have at most 65535 bits, got %d; extract fewer channels", pixel_bits(different))
    end
    return fold.sum(core.formula("popcount", different.type, different))
  end,
}

define {
  name = "hamming_cost",
  arguments = { { "left", kinds.image }, { "right", kinds.image } },
  options = { { "disparities", kinds.channels, default = 128 }, { "min_disparity", kinds.offset, default = 0 } },
  help = [[`u8` with a channel per disparity: channel d counts the bits that differ between left(x) and
    right(x - min_disparity - d), clamped to the row. The images have one shape, and at most 255 bits a pixel.]],
  example = "local left = gi.noise(64, 48):census()\nleft:hamming_cost(left, {disparities = 16})",
  run = function(left, right, options)
    local width, height, channels, name = core.shape(left)
    pixel.check_same_size(left, right, "the left and right images")
    if right.channels ~= channels or right.type ~= name then
      errors.raise("the images must have one type and channel count, got %s and %s", left, right)
    elseif pixel_bits(left) > 255 then
      errors.raise("a pixel may have at most 255 bits, got %d; use a smaller census window", pixel_bits(left))
    end
    local lowest = math.min(math.max(options.min_disparity, -width - options.disparities), width)
    return core.apply(
      "hamming_cost",
      { left, right },
      { min_disparity = lowest },
      width,
      height,
      options.disparities,
      "u8"
    )
  end,
}

for _, op in ipairs { { "argmin", "least" }, { "argmax", "greatest" } } do
  define {
    name = op[1],
    arguments = { { "img", kinds.image } },
    help = ([[`u16`: the index of each pixel's %s channel, the lowest on ties. NaN is skipped; where there is nothing
    else, the index is 0.]]):format(op[2]),
    example = ([[gi.noise(8, 8, {channels = 16}):%s()]]):format(op[1]),
    run = function(img)
      return fold.best_index(img, op[1] == "argmax")
    end,
  }
end
