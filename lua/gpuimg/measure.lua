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
  local width, height, channels, name = core.shape(img)
  if mask then
    pixel.check_same_size(mask, img, "the mask and the image")
  end
  mask = mask or core.constant(width, height, 1, "bit", 1)
  if channels > pixel.NARROW_CHANNELS then
    mask = core.formula("band", "bit", mask, core.constant(width, height, channels, "bit", 1))
  end
  return { name == "bit" and core.cast(img, "u8") or img, mask }
end

---For each channel, a Tally's fields: {low, high} for "extremes", else {sum, rest, squares, count}.
---@param what "extremes"|"sums"|"squares"
---@param img gpuimg.Image
---@param mask gpuimg.Image?
---@return number[][]
function measure.tally(what, img, mask)
  local parameters = { measure = MEASURES[what] }
  return core.to_table(core.apply("reduce", measure.selection(img, mask), parameters, 4, img.channels, 1, "f64"))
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

---Where each sample lies in the range, by default the finite one, as 0 to 1, precisely enough for that type.
---@param img gpuimg.Image
---@param range number[]?
---@param name gpuimg.Type
---@return gpuimg.Image
function measure.fraction(img, range, name)
  local low, high = unpack(range or { measure.finite_range(img) })
  local span = high == low and 1 or high - low
  local fits_f32 = math.abs(span) < 1e38 and math.abs(span) > 1e-37 and (name == "f32" or types.info[name].bits < 32)
  img = fits_f32 and img or core.cast(img, "f64")
  if math.abs(span) == math.huge then
    return (img / 2 - low / 2) / (high / 2 - low / 2)
  end
  return (img - low) / span
end

return measure
