-- What the ops build per-pixel work from.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"

local pixel = {}

---As in runtime/pixel/plane.h: with more channels than this, an image is wide.
pixel.NARROW_CHANNELS = 8

---An image with one value everywhere.
---@param width integer
---@param height integer
---@param name gpuimg.Type
---@param values number|number[]
---@return gpuimg.Image
function pixel.constant(width, height, name, values)
  if type(values) == "number" then
    return core.constant(width, height, 1, name, values)
  elseif #values > pixel.NARROW_CHANNELS then
    return core.view(core.from_table({ { values } }, 1, 1, #values, name), 0, 0, width, height, "replicate")
  end
  local result = core.constant(width, height, 1, name, values[1])
  for c = 2, #values do
    result = core.join(result, core.constant(width, height, 1, name, values[c]))
  end
  return result
end

---@param operand any
---@param ... any
---@return gpuimg.Image
function pixel.first_image(operand, ...)
  if type(operand) == "userdata" then
    return operand --[[@as gpuimg.Image]]
  elseif select("#", ...) == 0 then
    errors.raise("at least one operand must be an image")
  end
  return pixel.first_image(...)
end

---@param operand gpuimg.Operand?
---@param name gpuimg.Type
---@param ... gpuimg.Operand? One of these gives the size.
---@return gpuimg.Image|number|nil
local function without_list(operand, name, ...)
  if type(operand) ~= "table" then
    return operand
  end
  local width, height = core.shape(pixel.first_image(...))
  return pixel.constant(width, height, name, operand)
end

---One of the formulas of runtime/pixel/formulas.h, on operands that are cast to the type first.
---@param formula string
---@param name gpuimg.Type
---@param a gpuimg.Operand
---@param b? gpuimg.Operand
---@param c? gpuimg.Operand
---@return gpuimg.Image
function pixel.formula(formula, name, a, b, c)
  local first, second = without_list(a, name, b, c), without_list(b, name, a, c)
  return core.formula(formula, name, first, second, without_list(c, name, a, b))
end

---`a` where the `bit` image is on, else `b`.
---@param on gpuimg.Image
---@param name gpuimg.Type
---@param a gpuimg.Operand
---@param b gpuimg.Operand
---@return gpuimg.Image
function pixel.select(on, name, a, b)
  if name ~= "bit" then
    return pixel.formula("select", name, on, a, b)
  end
  -- In this form a GPU works on 32 pixels at once.
  local off = core.formula("bxor", name, on, 1)
  return core.formula("bor", name, pixel.formula("band", name, on, a), pixel.formula("band", name, off, b))
end

---The image, with a byte for each sample of a `bit` image.
---@param img gpuimg.Image
---@return gpuimg.Image
function pixel.unpacked(img)
  return img.type == "bit" and core.cast(img, "u8") or img
end

---Applies a function to a number, or to each of a list.
---@param values number|number[]
---@param convert fun(value: number, ...): number
---@param ... any
---@return number|number[]
function pixel.each(values, convert, ...)
  if type(values) == "number" then
    return convert(values, ...)
  end
  local converted = {}
  for i, value in ipairs(values) do
    converted[i] = convert(value, ...)
  end
  return converted
end

---The nearest offset that reads the same pixels.
---@param offset number
---@param from integer
---@param to integer
---@param border gpuimg.Border
---@return integer
local function reduced_offset(offset, from, to, border)
  if border ~= "wrap" and border ~= "reflect" then
    return math.min(math.max(offset, -to), from)
  end
  local period = border == "wrap" and from or math.max(2 * from - 2, 1)
  offset = math.fmod(offset, period)
  return math.abs(offset) > from and offset - (offset > 0 and period or -period) or offset
end

---out(x, y) = img(x + left, y + top), for any offsets. It costs no copy.
---@param img gpuimg.Image
---@param left number
---@param top number
---@param width integer
---@param height integer
---@param border gpuimg.Border
---@return gpuimg.Image
function pixel.view(img, left, top, width, height, border)
  local from_width, from_height = core.shape(img)
  left, top = reduced_offset(left, from_width, width, border), reduced_offset(top, from_height, height, border)
  return core.view(img, left, top, width, height, border)
end

---The image with more pixels on each side.
---@param img gpuimg.Image
---@param left integer
---@param top integer
---@param right integer
---@param bottom integer
---@param border gpuimg.Border
---@return gpuimg.Image
function pixel.pad(img, left, top, right, bottom, border)
  local width, height, channels = core.shape(img)
  width, height = left + width + right, top + height + bottom
  if math.max(width * channels, height) > kinds.MAX_EXTENT then
    errors.raise("with its border the image would be %.0fx%.0f, past 2^30 rows or samples a row", width, height)
  end
  return pixel.view(img, -left, -top, width, height, border)
end

---A number, or a list where there are several channels: what `get` and the reductions return.
---@param channels integer
---@param value_of fun(c: integer): any Counts channels from 1.
---@return any
function pixel.per_channel(channels, value_of)
  local values = {}
  for c = 1, channels do
    values[c] = value_of(c)
  end
  return channels == 1 and values[1] or values
end

---@param a gpuimg.Image
---@param b gpuimg.Image
---@param what string Names both, as in "the mask and the image".
function pixel.check_same_size(a, b, what)
  local a_width, a_height = core.shape(a)
  local b_width, b_height = core.shape(b)
  if a_width ~= b_width or a_height ~= b_height then
    errors.raise("%s must have one size, got %dx%d and %dx%d", what, a_width, a_height, b_width, b_height)
  end
end

return pixel
