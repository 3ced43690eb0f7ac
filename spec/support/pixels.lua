-- The per-pixel ops, written from their definitions. Operands are plain images, numbers or lists.
local ffi = require "ffi"
local plain = require "spec.support.plain"

local pixels = {}

local BITS = { bit = 1, u8 = 8, i8 = 8, u16 = 16, i16 = 16, u32 = 32, i32 = 32, f32 = 32, f64 = 64 }
local C_TYPES = { u8 = "uint8_t", i8 = "int8_t", u16 = "uint16_t", i16 = "int16_t", u32 = "uint32_t" }
C_TYPES.bit, C_TYPES.i32, C_TYPES.f32, C_TYPES.f64 = "uint8_t", "int32_t", "float", "double"
pixels.BITS, pixels.C_TYPES = BITS, C_TYPES

local function type_of(operand)
  return type(operand) == "table" and operand.type or nil
end

local function sample(operand, x, y, c)
  if type_of(operand) then
    return operand:at(x, y, c)
  end
  return type(operand) == "number" and operand or operand[#operand == 1 and 1 or c + 1]
end

local function is_on(value)
  return value ~= 0 and value == value
end

-- An image of formula(samples of the operands).
local function map(name, formula, ...)
  local operands, shape, channels = { ... }, nil, 1
  for _, operand in ipairs(operands) do
    shape = type_of(operand) and operand or shape
    channels = math.max(channels, type(operand) == "table" and (operand.channels or #operand) or 1)
  end
  return plain.new(shape.width, shape.height, channels, name, function(x, y, c)
    local values = {}
    for i, operand in ipairs(operands) do
      values[i] = sample(operand, x, y, c)
    end
    local result = formula(unpack(values))
    return type(result) == "boolean" and (result and 1 or 0) or result
  end)
end

function pixels.cast(img, name)
  return map(name, function(value)
    return value
  end, img)
end

-- Arithmetic

local function floored_remainder(a, b)
  local remainder = math.fmod(a, b)
  return remainder == 0 and 0 or (remainder < 0) == (b < 0) and remainder or remainder + b
end

local function of_two(expression)
  return assert(loadstring("local a, b = ...; return " .. expression))
end

local function arithmetic_type(a, b)
  local wide = { u32 = true, i32 = true, f64 = true }
  return (wide[type_of(a)] or wide[type_of(b)]) and "f64" or "f32"
end

for name, formula in pairs {
  add = of_two "a + b",
  subtract = of_two "a - b",
  multiply = of_two "a * b",
  divide = of_two "a / b",
  pow = of_two "a ^ b",
  mod = floored_remainder,
} do
  pixels[name] = function(a, b)
    local result = arithmetic_type(a, b)
    return map(result, function(x, y)
      return formula(plain.cast(x, result), plain.cast(y, result))
    end, a, b)
  end
end

function pixels.negate(img)
  return map(arithmetic_type(img), function(value)
    return -value
  end, img)
end

-- The common type

local function holds(name, operand)
  local own = type_of(operand)
  if own and plain.is_float(own) then
    return name == own or name == "f64"
  end
  local values = own and { plain.RANGE[own][1], plain.RANGE[own][1] + 1, plain.RANGE[own][2] } or operand
  for _, value in ipairs(type(values) == "table" and values or { values }) do
    local fraction = value % 1 ~= 0
    if not (plain.cast(value, name) == value or fraction and plain.is_float(name)) then
      return false
    end
  end
  return true
end

local function common_type(a, b)
  for _, name in ipairs(plain.TYPES) do
    if holds(name, a) and holds(name, b) and (name ~= "bit" or type_of(a) or type_of(b)) then
      return name
    end
  end
end

local function below(a, b)
  return a < b or a == 0 and b == 0 and 1 / a < 1 / b
end

for _, name in ipairs { "minimum", "maximum" } do
  pixels[name] = function(a, b)
    return map(common_type(a, b), function(x, y)
      return (x ~= x or y ~= y) and 0 / 0 or below(x, y) == (name == "minimum") and x or y
    end, a, b)
  end
end

function pixels.absdiff(a, b)
  local name = common_type(a, b)
  return map(name:gsub("^i", "u"), function(x, y)
    return math.abs(plain.cast(x, name) - plain.cast(y, name))
  end, a, b)
end

function pixels.where(mask, a, b)
  return map(common_type(a, b), function(on, x, y)
    return is_on(on) and x or y
  end, mask, a, b)
end

-- Comparisons

for name, operator in pairs { eq = "==", ne = "~=", lt = "<", le = "<=", gt = ">", ge = ">=" } do
  local compare = of_two("a " .. operator .. " b")
  pixels[name] = function(a, b)
    local single = type_of(a) == "f32" and not type_of(b) or type_of(b) == "f32" and not type_of(a)
    local precision = single and "f32" or "f64"
    return map("bit", function(x, y)
      return compare(plain.cast(x, precision), plain.cast(y, precision))
    end, a, b)
  end
end
pixels.threshold = pixels.gt

function pixels.isnan(img)
  return pixels.ne(img, img)
end

for _, name in ipairs { "any", "all" } do
  pixels[name] = function(img)
    return plain.new(img.width, img.height, 1, "bit", function(x, y)
      local on = 0
      for c = 0, img.channels - 1 do
        on = on + (is_on(img:at(x, y, c)) and 1 or 0)
      end
      return on >= (name == "any" and 1 or img.channels) and 1 or 0
    end)
  end
end

function pixels.in_range(img, low, high)
  return pixels.all(pixels.minimum(pixels.ge(img, low), pixels.le(img, high)))
end

-- Bits, as lists of booleans from the lowest up. The host is little-endian.

local function bits_of(value, name)
  local bits, bytes = {}, nil
  if plain.is_float(name) then
    bytes = ffi.string(ffi.new(C_TYPES[name] .. "[1]", value), BITS[name] / 8)
  end
  for i = 0, BITS[name] - 1 do
    bits[i + 1] = math.floor(bytes and bytes:byte(math.floor(i / 8) + 1) / 2 ^ (i % 8) or value / 2 ^ i) % 2 == 1
  end
  return bits
end

-- `is_set` is asked for each bit, from 1.
local function from_bits(name, is_set)
  local value = 0
  for i = 1, BITS[name] do
    value = value + (is_set(i) and 2 ^ (i - 1) or 0)
  end
  if not plain.is_float(name) then
    return value > plain.RANGE[name][2] and value - 2 ^ BITS[name] or value
  end
  local digits, fraction, exponent = name == "f32" and 23 or 52, 0, 0
  for i = 1, BITS[name] - 1 do
    fraction = fraction + (i <= digits and is_set(i) and 2 ^ (i - 1 - digits) or 0)
    exponent = exponent + (i > digits and is_set(i) and 2 ^ (i - 1 - digits) or 0)
  end
  local bias = name == "f32" and 127 or 1023
  value = exponent > 2 * bias and (fraction == 0 and math.huge or 0 / 0)
    or math.ldexp(fraction + math.min(exponent, 1), math.max(exponent, 1) - bias)
  return is_set(BITS[name]) and -value or value
end

local function bitwise(rule, a, b, options)
  local mask, base, name = options and options.mask or 1, options and options.base or 0, "bit"
  for _, operand in ipairs { a, b, base } do
    name = type_of(operand) ~= "bit" and type_of(operand) or name
  end
  local function pattern(operand, value)
    local bits = bits_of(value, name)
    for i = 1, type_of(operand) == "bit" and #bits or 0 do
      bits[i] = value == 1
    end
    return bits
  end
  return map(name, function(x, y, on, outside)
    x, y, outside = pattern(a, x), pattern(b, y), pattern(base, outside)
    return from_bits(name, function(i)
      return is_on(on) and rule(x[i], y[i]) or not is_on(on) and outside[i]
    end)
  end, a, b, mask, base)
end

for name, code in pairs { band = "a and b", bor = "a or b", bxor = "a ~= b", bnot = "not a" } do
  local rule = of_two(code)
  pixels[name] = function(a, b, options)
    return name == "bnot" and bitwise(rule, a, a, b) or bitwise(rule, a, b, options)
  end
end

for name, direction in pairs { lshift = -1, rshift = 1 } do
  pixels[name] = function(img, n)
    return map(img.type, function(value, places)
      local bits = bits_of(value, img.type)
      return from_bits(img.type, function(i)
        return bits[i + direction * math.max(places, 0)]
      end)
    end, img, n)
  end
end

function pixels.popcount(img)
  return map("u8", function(value)
    local count = 0
    for _, set in ipairs(bits_of(value, img.type)) do
      count = count + (set and 1 or 0)
    end
    return count
  end, img)
end

function pixels.bits(img, first, count)
  local name = count == 1 and "bit" or img.type
  return map(name, function(value)
    local bits = bits_of(value, img.type)
    return from_bits(name, function(i)
      return i <= count and bits[first + i]
    end)
  end, img)
end

-- Channels and parts

function pixels.extract(img, channels)
  return plain.new(img.width, img.height, #channels, img.type, function(x, y, c)
    return img:at(x, y, channels[c + 1])
  end)
end

function pixels.merge(...)
  local sources, name = {}, "bit"
  for _, img in ipairs { ... } do
    name = img.type ~= "bit" and img.type or name
    for c = 0, img.channels - 1 do
      sources[#sources + 1] = { img, c }
    end
  end
  return plain.new((...).width, (...).height, #sources, name, function(x, y, c)
    local img, channel = unpack(sources[c + 1])
    return img:at(x, y, channel) * (img.type == name and 1 or plain.RANGE[name][2])
  end)
end

-- Also beyond the edge, given a border.
function pixels.crop(img, left, top, width, height, border)
  return plain.new(width, height, img.channels, img.type, function(x, y, c)
    return img:at(x + left, y + top, c, border)
  end)
end

function pixels.paste(under, over, left, top, options)
  local mask = options and options.mask
  return plain.new(under.width, under.height, under.channels, under.type, function(x, y, c)
    local value = over:at(x - left, y - top, c)
    return value and (not mask or is_on(mask:at(x - left, y - top))) and value or under:at(x, y, c)
  end)
end

return pixels
