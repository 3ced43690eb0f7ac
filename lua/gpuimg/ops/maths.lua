-- Functions of samples.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local measure = require "gpuimg.measure"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Arithmetic")

local IMG, X, Y = { "img", kinds.image }, { "x", kinds.operand }, { "y", kinds.operand }
local DEGREES = { { "degrees", kinds.boolean, default = false } }

for _, op in ipairs {
  { "abs", "The absolute value" },
  { "sqrt", "The square root" },
  { "exp", "The exponential" },
  { "log", "The natural logarithm" },
  { "sin", "The sine, from radians," },
  { "cos", "The cosine, from radians," },
  { "floor", "The whole number at or below the value" },
  { "ceil", "The whole number at or above the value" },
  { "round", "The nearest whole number, with ties going to even as in `cast`," },
} do
  define {
    name = op[1],
    arguments = { IMG },
    help = op[2] .. " of each sample. The result is `f64` for `u32`, `i32` and `f64`, else `f32`.",
    example = ([[(gi.noise(8, 8) / 10):%s()]]):format(op[1]),
    run = function(img)
      return core.formula(op[1], types.arithmetic(img), img)
    end,
  }
end

define {
  name = "clamp",
  arguments = { IMG, { "low", kinds.operand }, { "high", kinds.operand } },
  help = "Each sample brought within `low` and `high`, in the smallest type that holds all three. NaN stays.",
  example = [[gi.noise(8, 8):clamp(16, 235)]],
  run = function(img, low, high)
    if type(low) == "number" and type(high) == "number" and low > high then
      errors.raise("'low' must not be above 'high', got %s and %s", low, high)
    end
    local name = types.common(img, low, high)
    return pixel.formula("minimum", name, pixel.formula("maximum", name, img, low), high)
  end,
}

---Both operands as images of their arithmetic type.
---@param a gpuimg.Operand
---@param b gpuimg.Operand
---@return gpuimg.Image, gpuimg.Image
local function as_floats(a, b)
  local name, first = types.arithmetic(a, b), pixel.first_image(a, b)
  local function as_float(operand)
    return types.of(operand) and core.cast(operand, name) or pixel.constant(first.width, first.height, name, operand)
  end
  return as_float(a), as_float(b)
end

define {
  name = "magnitude_sqr",
  arguments = { X, Y },
  help = "x * x + y * y.",
  example = [[gi.magnitude_sqr(gi.coords(8, 8))]],
  run = function(x, y)
    return pixel.formula("squared_norm", types.arithmetic(x, y), x, y)
  end,
}

local magnitude = define {
  name = "magnitude",
  arguments = { X, Y },
  help = "The length of the vector (x, y).",
  example = [[gi.magnitude(gi.coords(8, 8))]],
  run = function(x, y)
    return pixel.formula("norm", types.arithmetic(x, y), x, y)
  end,
}

local phase = define {
  name = "phase",
  arguments = { X, Y },
  options = DEGREES,
  help = "The angle of the vector (x, y), from 0 up to 2 pi, or up to 360 with `degrees`. That of (0, 0) is 0.",
  example = "local x, y = gi.coords(8, 8)\ngi.phase(x, y, {degrees = true})",
  run = function(x, y, options)
    local name = types.arithmetic(x, y)
    local angle = pixel.formula("atan2", name, y, x)
    if options.degrees then
      return core.formula("within_turn", name, angle * (180 / math.pi), 360)
    end
    return core.formula("within_turn", name, angle, 2 * math.pi)
  end,
}

define {
  name = "cart_to_polar",
  arguments = { X, Y },
  options = DEGREES,
  returns = "gpuimg.Image, gpuimg.Image",
  help = "The `magnitude` and the `phase` of the vector (x, y).",
  example = [[local length, angle = gi.cart_to_polar(gi.coords(8, 8))]],
  run = function(x, y, options)
    return magnitude(x, y), phase(x, y, options)
  end,
}

define {
  name = "polar_to_cart",
  arguments = { { "magnitude", kinds.operand }, { "angle", kinds.operand } },
  options = DEGREES,
  returns = "gpuimg.Image, gpuimg.Image",
  help = "The x and y of the vector with that length and angle.",
  example = [[local x, y = gi.polar_to_cart(1, gi.noise(8, 8), {degrees = true})]],
  run = function(length, angle, options)
    length, angle = as_floats(length, angle)
    angle = options.degrees and angle * (math.pi / 180) or angle
    return length * angle:cos(), length * angle:sin()
  end,
}

define {
  name = "rescale",
  arguments = { IMG, { "type", kinds.type } },
  options = { { "from", kinds.range } },
  help = [[Stretches `from`, by default the finite minimum and maximum of all channels, over the type's range, or over
    0..1 for floats. What lies beyond is clamped. A constant image gives the low end.]],
  example = [[gi.noise(8, 8, {type = "u16"}):rescale("u8", {from = {1000, 60000}})]],
  run = function(img, name, options)
    local info = types.info[name]
    local stretched = measure.stretched(img, options.from, name, info.float and 1 or info.highest - info.lowest)
    if info.float then
      return core.cast(stretched:clamp(0, 1), name)
    elseif name == "bit" then
      return stretched:gt(0.5)
    end
    return core.cast(info.lowest == 0 and stretched or stretched + info.lowest, name)
  end,
}
