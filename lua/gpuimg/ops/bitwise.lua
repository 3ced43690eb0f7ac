-- Working on samples as bit patterns.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Bits")

local INTEGERS = { "img", kinds.integer_image }
local MASKED = { { "mask", kinds.mask }, { "base", kinds.operand, default = 0 } }
local MASKED_HELP = " With a `mask`, the result is `base` where the mask is off."

---The type that the images share, apart from `bit`.
---@param a gpuimg.Operand
---@param b gpuimg.Operand
---@return gpuimg.Type
local function shared_type(a, b)
  local first, second = types.of(a) or "bit", types.of(b) or "bit"
  if first ~= "bit" and second ~= "bit" and first ~= second then
    errors.raise("the images must have one type, or be bit; got %s and %s: cast one of them", first, second)
  end
  return first == "bit" and second or first
end

---@param value number
---@param name gpuimg.Type
---@return number
local function with_same_bits(value, name)
  local info = types.info[name]
  local span = 2 ^ info.bits
  if value % 1 ~= 0 or value < -span / 2 or value >= span then
    errors.raise("a number must fit %s: a whole one from %.0f to %.0f, got %s", name, -span / 2, span - 1, value)
  end
  return (value - info.lowest) % span + info.lowest
end

---The operand as something of that type with the intended bits.
---@param operand gpuimg.Operand
---@param name gpuimg.Type
---@return gpuimg.Operand
local function pattern(operand, name)
  local own = types.of(operand)
  if own then
    return own == name and operand or pixel.formula("all_ones_if", name, operand)
  end
  return types.info[name].float and operand or pixel.each(operand --[[@as number]], with_same_bits, name)
end

---@param result gpuimg.Image
---@param options {mask: gpuimg.Image?, base: gpuimg.Operand}
---@return gpuimg.Image
local function masked(result, options)
  if not options.mask then
    return result
  end
  pixel.check_same_size(options.mask, result, "the mask and the image")
  local name = shared_type(result, options.base)
  return pixel.select(options.mask, name, pattern(result, name), pattern(options.base, name))
end

for _, op in ipairs { { "band", "AND" }, { "bor", "OR" }, { "bxor", "exclusive OR" } } do
  define {
    name = op[1],
    arguments = { { "a", kinds.operand }, { "b", kinds.operand } },
    options = MASKED,
    help = ([[Bitwise %s of two images of one type; floats go by their bit pattern. A `bit` image stands for all ones
    or all zeros of the other's type. A number must fit the type, signed or unsigned; beside floats it is that
    float.%s]]):format(op[2], MASKED_HELP),
    example = ([[gi.noise(8, 8):%s(0xF0)]]):format(op[1]),
    run = function(a, b, options)
      pixel.first_image(a, b)
      local name = shared_type(a, b)
      return masked(pixel.formula(op[1], name, pattern(a, name), pattern(b, name)), options)
    end,
  }
end

define {
  name = "bnot",
  arguments = { { "img", kinds.image } },
  options = MASKED,
  help = "Inverts every bit; floats go by their bit pattern." .. MASKED_HELP,
  example = [[gi.noise(8, 8, {channels = 3}):bnot()]],
  run = function(img, options)
    local width, height, _, name = core.shape(img)
    local ones = pattern(types.info[name].float and core.constant(width, height, 1, "bit", 1) or -1, name)
    return masked(pixel.formula("bxor", name, img, ones), options)
  end,
}

local count = kinds.integer(0, 2 ^ 53)
local SHIFT = {
  "n",
  kinds.either(
    "a whole number that is not negative, a list of those, or an image of integers",
    count,
    kinds.list("", count, 1, kinds.MAX_CHANNELS),
    kinds.integer_image
  ),
}

for _, op in ipairs { { "lshift", "left" }, { "rshift", "right" } } do
  define {
    name = op[1],
    arguments = { INTEGERS, SHIFT },
    help = ("Shifts each sample %s by `n` bits. Zeros come in, also for signed types."):format(op[2]),
    example = ([[gi.noise(8, 8):%s(4)]]):format(op[1]),
    run = function(img, n)
      -- A negative count becomes 0. A large one is clamped to the image's type, which changes no result.
      n = types.of(n) and core.cast(n, "u8") or n
      return img.type == "bit" and pixel.formula("lt", "bit", n, img) or pixel.formula(op[1], img.type, img, n)
    end,
  }
end

define {
  name = "popcount",
  arguments = { INTEGERS },
  help = "The number of bits set in each sample, as `u8`.",
  example = [[gi.noise(8, 8, {type = "u32"}):popcount()]],
  run = function(img)
    return core.formula("popcount", img.type, img)
  end,
}

define {
  name = "bits",
  arguments = { INTEGERS, { "first", kinds.integer(0, 31) }, { "count", kinds.integer(1, 32), default = 1 } },
  help = "The field of `count` bits from bit `first` up. One bit gives a `bit` image; more keep the type.",
  example = [[local cloud = gi.noise(8, 8, {type = "u16"}):bits(4)]],
  run = function(img, first, width)
    local bits = types.info[img.type].bits
    if first + width > bits then
      errors.raise(
        "bits %d to %d were asked for, and %s has bits 0 to %d",
        first,
        first + width - 1,
        img.type,
        bits - 1
      )
    end
    local field = img:rshift(first):band(2 ^ width - 1)
    return width == 1 and core.cast(field, "bit") or field
  end,
}
