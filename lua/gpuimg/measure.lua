-- What the ops that measure an image are built from.
local core = require "gpuimg.core"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"

local measure = {}

---@alias gpuimg.Measure "extremes"|"sums"|"squares"|"on"

---As in runtime/pixel/measures/tally.h.
local MEASURES = { extremes = 0, sums = 1, squares = 2, on = 3 }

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

---The rows of the numbers that an operation gives. Its handle is freed at once, since it holds on to the inputs.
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

---@param img gpuimg.Image
---@return boolean
function measure.any_bit_on(img)
  return measure.numbers("count_on", { img }, { any = true }, 1, 1)[1][1] > 0
end

---All that there is to know of bits is how many are on, which is found a word at a time.
---@param what gpuimg.Measure
---@param bits gpuimg.Image
---@param mask gpuimg.Image?
---@return number[][]
local function tally_bits(what, bits, mask)
  local width, height, channels = core.shape(bits)
  local count = width * height
  if mask then
    pixel.check_same_size(mask, bits, "the mask and the image")
    bits, count = core.formula("band", "bit", bits, mask), measure.numbers("count_on", { mask }, {}, 1, 1)[1][1]
  end
  local tallies = measure.numbers("count_on", { bits }, {}, 1, channels)
  for c = 1, channels do
    local on = tallies[c][1]
    tallies[c] = what ~= "extremes" and { on, 0, on, count }
      or count == 0 and { math.huge, -math.huge }
      or { on == count and 1 or 0, math.min(on, 1) }
  end
  return tallies
end

---For each channel, a Tally's fields: {low, high} for "extremes", else {sum, rest, squares, count}.
---@param what gpuimg.Measure
---@param img gpuimg.Image
---@param mask gpuimg.Image?
---@return number[][]
function measure.tally(what, img, mask)
  local _, _, channels, name = core.shape(img)
  if name == "bit" and channels <= pixel.NARROW_CHANNELS then
    return tally_bits(what, img, mask)
  end
  return measure.numbers("reduce", measure.selection(img, mask), { measure = MEASURES[what] }, 4, channels)
end

---For each channel, the least and the greatest finite sample; the first is above the second if there is none.
---@param img gpuimg.Image
---@param mask gpuimg.Image?
---@return number[][]
function measure.finite_extremes(img, mask)
  -- Few images hold an infinity, and leaving them out would double a CPU's work.
  local tallies = measure.tally("extremes", img, mask)
  for _, tally in ipairs(tallies) do
    if tally[1] == -math.huge or tally[2] == math.huge then
      return measure.tally("extremes", core.formula("finite", img.type, img), mask)
    end
  end
  return tallies
end

---The least and the greatest finite sample of all channels; 0 and 0 if there is none.
---@param img gpuimg.Image
---@param mask gpuimg.Image?
---@return number, number
function measure.finite_range(img, mask)
  local low, high = math.huge, -math.huge
  for _, tally in ipairs(measure.finite_extremes(img, mask)) do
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
  if fits_f32 and span == top then
    return img
  end
  -- Only a division is sure to end on 1. An integer result is rounded anyway.
  return top == 1 and img / span or fits_f32 and img * (top / span) or img / span * top
end

return measure
