-- What the ops that measure an image are built from.
local core = require "gpuimg.core"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"

local measure = {}

---As in runtime/pixel/measures/tally.h.
local MEASURES = { extremes = 0, sums = 1, squares = 2 }

---The inputs of an operation that visits samples, as runtime/ops/measures/selection.h describes them.
---@param img gpuimg.Image
---@param mask gpuimg.Image?
---@return gpuimg.Image[]
function measure.selection(img, mask)
  local width, height, channels = core.shape(img)
  if mask then
    pixel.check_same_size(mask, img, "the mask and the image")
  end
  mask = mask or core.constant(width, height, 1, "bit", 1)
  if channels > pixel.NARROW_CHANNELS then
    mask = core.formula("band", "bit", mask, core.constant(width, height, channels, "bit", 1))
  end
  return { pixel.unpacked(img), mask }
end

---The rows of the numbers that an operation gives. Their image is freed at once: left to the collector, each call
---would have to ask the device for memory.
---@param operation string
---@param inputs gpuimg.Image[]
---@param parameters table
---@param columns integer
---@param rows integer
---@return number[][]
function measure.numbers(operation, inputs, parameters, columns, rows)
  local img = core.apply(operation, inputs, parameters, columns, rows, 1, "f64")
  local numbers = core.to_table(img)
  core.free(img)
  return numbers
end

---@param bits gpuimg.Image
---@return integer
local function count_on(bits)
  return measure.numbers("count_on", { bits }, {}, 1, 1)[1][1]
end

---All that there is to know of bits is how many are on, which is found a word at a time.
---@param what "extremes"|"sums"|"squares"
---@param bits gpuimg.Image
---@param mask gpuimg.Image?
---@return number[]
local function tally_bits(what, bits, mask)
  local count = mask and count_on(mask) or bits.width * bits.height
  local on = count_on(mask and core.formula("band", "bit", bits, mask) or bits)
  if what ~= "extremes" then
    return { on, 0, on, count }
  end
  return count == 0 and { math.huge, -math.huge } or { on == count and 1 or 0, math.min(on, 1) }
end

---For each channel, a Tally's fields: {low, high} for "extremes", else {sum, rest, squares, count}.
---@param what "extremes"|"sums"|"squares"
---@param img gpuimg.Image
---@param mask gpuimg.Image?
---@return number[][]
function measure.tally(what, img, mask)
  local _, _, channels, name = core.shape(img)
  if name == "bit" and channels == 1 then
    if mask then
      pixel.check_same_size(mask, img, "the mask and the image")
    end
    return { tally_bits(what, img, mask) }
  end
  return measure.numbers("reduce", measure.selection(img, mask), { measure = MEASURES[what] }, 4, channels)
end

---The least and the greatest finite sample of all channels; 0 and 0 if there is none.
---@param img gpuimg.Image
---@param mask gpuimg.Image?
---@return number, number
function measure.finite_range(img, mask)
  local finite = types.info[img.type].float and core.formula("finite", img.type, img) or img
  local low, high = math.huge, -math.huge
  for _, tally in ipairs(measure.tally("extremes", finite, mask)) do
    low, high = math.min(low, tally[1]), math.max(high, tally[2])
  end
  if low > high then
    return 0, 0
  end
  return low, high
end

---Where each sample lies in the range, by default the finite one, as 0 to `top`, precisely enough for that type.
---@param img gpuimg.Image
---@param range number[]?
---@param name gpuimg.Type
---@param top number
---@return gpuimg.Image
function measure.stretched(img, range, name, top)
  local low, high = unpack(range or { measure.finite_range(img) })
  local span = high == low and 1 or high - low
  local fits_f32 = math.abs(span) < 1e38 and math.abs(span) > 1e-33 and (name == "f32" or types.info[name].bits < 32)
  img = fits_f32 and img or core.cast(img, "f64")
  if math.abs(span) == math.huge then
    return (img / 2 - low / 2) / (high / 2 - low / 2) * top
  end
  img = low == 0 and img or img - low
  -- Only a division is sure to end on 1. An integer result is rounded anyway.
  return top == 1 and img / span or fits_f32 and img * (top / span) or img / span * top
end

return measure
