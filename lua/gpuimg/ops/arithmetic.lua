-- Arithmetic, which is floating point as in Lua, and the ops that keep a common type.
local core = require "gpuimg.core"
local kinds = require "gpuimg.kinds"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Arithmetic")

local IMG, A, B = { "img", kinds.image }, { "a", kinds.operand }, { "b", kinds.operand }
local FLOATING = " The result is `f64` if an image is `u32`, `i32` or `f64`, else `f32`, so it never wraps or clips."

---Powers that can come out exact, such as 10 ^ 3, go through `f64`. A gamma curve need not.
---@param formula string
---@param name gpuimg.Type
---@param a gpuimg.Operand
---@param b gpuimg.Operand
---@return gpuimg.Image
local function power(formula, name, a, b)
  if b == 2 then
    return pixel.formula("multiply", name, a, a)
  elseif b == 0.5 then
    return pixel.formula("half_power", name, a)
  end
  return pixel.formula(type(b) == "number" and b % 0.25 > 0 and "quick_pow" or formula, name, a, b)
end

for _, op in ipairs {
  { "add", "__add", "+", "" },
  { "subtract", "__sub", "-", "" },
  { "multiply", "__mul", "*", "" },
  { "divide", "__div", "/", "" },
  { "mod", "__mod", "%", " It is floored, as in Lua, and exact." },
  { "pow", "__pow", "^", " It is C's `pow`.", power },
} do
  define {
    name = op[1],
    operator = op[2],
    arguments = { A, B },
    help = ("The same as `a %s b`.%s%s"):format(op[3], op[4], FLOATING),
    example = ([[local result = gi.noise(8, 8) %s 2]]):format(op[3]),
    run = function(a, b)
      return (op[5] or pixel.formula)(op[1], types.arithmetic(a, b), a, b)
    end,
  }
end

define {
  name = "negate",
  operator = "__unm",
  arguments = { IMG },
  help = "The same as `-img`." .. FLOATING,
  example = [[local result = -gi.noise(8, 8)]],
  run = function(img)
    return core.formula("negate", types.arithmetic(img), img)
  end,
}

for _, op in ipairs {
  { "minimum", "The lesser of the two, in the smallest type that holds both. NaN wins, and -0 is below +0." },
  { "maximum", "The greater of the two, in the smallest type that holds both. NaN wins, and +0 is above -0." },
  {
    "absdiff",
    "The distance between the two, in the smallest type that holds both; for signed integers, its unsigned twin.",
  },
} do
  define {
    name = op[1],
    arguments = { A, B },
    help = op[2],
    example = ([[gi.noise(8, 8):%s(gi.noise(8, 8, {seed = 1}))]]):format(op[1]),
    run = function(a, b)
      return pixel.formula(op[1], types.common(a, b), a, b)
    end,
  }
end

define {
  name = "cast",
  arguments = { IMG, { "type", kinds.type } },
  help = [[The same values in another type: ties go to even, what does not fit is clamped, NaN becomes 0 and nothing is
    rescaled. `bit` is on where the sample is neither 0 nor NaN.]],
  example = [[local brighter = (gi.noise(8, 8) * 1.5):cast("u8")]],
  run = core.cast,
}
