-- Comparing, and choosing by the result.
local core = require "gpuimg.core"
local fold = require "gpuimg.fold"
local kinds = require "gpuimg.kinds"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Masks")

local IMG, A, B = { "img", kinds.image }, { "a", kinds.operand }, { "b", kinds.operand }
local floor, ceil, huge = math.floor, math.ceil, math.huge

---@class gpuimg.Comparison
---@field formula string
---@field swapped? boolean The formula takes the operands the other way round.
---@field mirror string The same comparison with its sides exchanged.
---@field range fun(value: number): number, number The integers that pass against that number.

---@type table<string, gpuimg.Comparison>
local COMPARISONS = {
  eq = {
    formula = "eq",
    mirror = "eq",
    range = function(v)
      return ceil(v), floor(v)
    end,
  },
  lt = {
    formula = "lt",
    mirror = "gt",
    range = function(v)
      return -huge, ceil(v) - 1
    end,
  },
  le = {
    formula = "le",
    mirror = "ge",
    range = function(v)
      return -huge, floor(v)
    end,
  },
  gt = {
    formula = "lt",
    swapped = true,
    mirror = "lt",
    range = function(v)
      return floor(v) + 1, huge
    end,
  },
  ge = {
    formula = "le",
    swapped = true,
    mirror = "le",
    range = function(v)
      return ceil(v), huge
    end,
  },
}

---@param comparison gpuimg.Comparison
---@param info gpuimg.TypeInfo
---@param value number
---@return number low
---@return number high
local function passing(comparison, info, value)
  local low, high = comparison.range(value)
  low, high = math.max(low, info.lowest), math.min(high, info.highest)
  if value ~= value or low > high then
    return 1, 0
  end
  return low, high
end

---Any number, however large or fractional, becomes a range in the image's own type. So the test is
---exact, and one kernel serves every threshold.
---@param comparison gpuimg.Comparison
---@param img gpuimg.Image
---@param name gpuimg.Type
---@param values number|number[]
---@return gpuimg.Image
local function compare_integers(comparison, img, name, values)
  if type(values) == "number" then
    return core.formula("within", name, img, passing(comparison, types.info[name], values))
  end
  local lows, highs = {}, {}
  for c, value in ipairs(values) do
    lows[c], highs[c] = passing(comparison, types.info[name], value)
  end
  return pixel.formula("within", name, img, lows, highs)
end

---@param how string
---@param a gpuimg.Operand
---@param b gpuimg.Operand
---@return gpuimg.Image
local function compare(how, a, b)
  local comparison, img = COMPARISONS[how], pixel.first_image(a, b)
  local name = img.type
  if not rawequal(img, a) then
    return compare(comparison.mirror, b, a)
  elseif types.of(b) then
    name = types.common(a, b)
  elseif not types.info[name].float then
    return compare_integers(comparison, img, name, b --[[@as number]])
  end
  if comparison.swapped then
    a, b = b, a
  end
  return pixel.formula(comparison.formula, name, a, b)
end

---@param mask gpuimg.Image
---@return gpuimg.Image
local function invert(mask)
  return core.formula("bxor", "bit", mask, 1)
end

for _, op in ipairs {
  { "eq", "equal to" },
  { "ne", "not equal to" },
  { "lt", "less than" },
  { "le", "at most" },
  { "gt", "greater than" },
  { "ge", "at least" },
} do
  define {
    name = op[1],
    arguments = { A, B },
    help = ([[`bit`, per channel: on where `a` is %s `b`, by true value whatever the types. A number is rounded to
    `f32` beside an `f32` image. NaN gives %s.]]):format(op[2], op[1] == "ne" and "on" or "off"),
    example = ([[gi.noise(8, 8):%s(128)]]):format(op[1]),
    run = function(a, b)
      return op[1] == "ne" and invert(compare("eq", a, b)) or compare(op[1], a, b)
    end,
  }
end

define {
  name = "threshold",
  arguments = {
    IMG,
    { "level", kinds.either(kinds.operand.expects .. ', or "otsu"', kinds.operand, kinds.choice { "otsu" }) },
  },
  help = [[`bit`: on where the image is above the level, as `gt`. "otsu" takes the level that `otsu` finds.]],
  example = [[gi.noise(8, 8):threshold(100)]],
  run = function(img, level)
    return compare("gt", img, level == "otsu" and img:otsu() or level)
  end,
}

define {
  name = "isnan",
  arguments = { IMG },
  help = "`bit`, per channel: on where the sample is NaN.",
  example = [[(gi.new(8, 8) / 0):isnan()]],
  run = function(img)
    return invert(compare("eq", img, img))
  end,
}

define {
  name = "any",
  arguments = { IMG },
  help = "One-channel `bit`: on where any channel is on.",
  example = [[gi.noise(8, 8, {channels = 3}):gt(250):any()]],
  run = function(img)
    return fold.any(core.cast(img, "bit"))
  end,
}

define {
  name = "all",
  arguments = { IMG },
  help = "One-channel `bit`: on where every channel is on.",
  example = [[gi.noise(8, 8, {channels = 3}):gt(50):all()]],
  run = function(img)
    return fold.all(core.cast(img, "bit"))
  end,
}

define {
  name = "in_range",
  arguments = { IMG, { "low", kinds.operand }, { "high", kinds.operand } },
  help = "One-channel `bit`: on where every channel lies within its bounds, ends included.",
  example = [[gi.noise(8, 8, {channels = 3}):in_range({200, 0, 0}, {255, 80, 80})]],
  run = function(img, low, high)
    if types.common(img, low, high) == img.type then
      return fold.all(pixel.formula("within", img.type, img, low, high))
    end
    return core.formula("band", "bit", compare("ge", img, low), compare("le", img, high)):all()
  end,
}

define {
  name = "where",
  arguments = { { "mask", kinds.mask }, A, B },
  help = "`a` where the mask is on, else `b`, in the smallest type that holds both.",
  example = "local img = gi.noise(8, 8, {channels = 3})\ngi.where(img:extract(0):gt(128), img, {255, 0, 0})",
  run = function(mask, a, b)
    return pixel.select(mask, types.common(a, b), a, b)
  end,
}
