-- Combining the channels of each pixel into one.
local core = require "gpuimg.core"
local pixel = require "gpuimg.pixel"

local fold = {}

---@param img gpuimg.Image
---@param formula string
---@param name gpuimg.Type
---@return gpuimg.Image
local function fold_narrow(img, formula, name)
  local result = core.cast(core.pick(img, 0), name)
  for c = 1, img.channels - 1 do
    result = core.formula(formula, name, result, core.pick(img, c))
  end
  return result
end

---The sum of `bit` or `u8` channels as `u16`, which must hold it.
---@param img gpuimg.Image
---@return gpuimg.Image
function fold.sum(img)
  local width, height, channels = core.shape(img)
  if channels <= pixel.NARROW_CHANNELS then
    return fold_narrow(img, "wrapping_add", "u16")
  end
  return core.apply("channel_sum", { core.cast(img, "u8") }, {}, width, height, 1, "u16")
end

---@param bits gpuimg.Image
---@return gpuimg.Image
function fold.any(bits)
  return bits.channels <= pixel.NARROW_CHANNELS and fold_narrow(bits, "bor", "bit") or fold.sum(bits):ne(0)
end

---@param bits gpuimg.Image
---@return gpuimg.Image
function fold.all(bits)
  return bits.channels <= pixel.NARROW_CHANNELS and fold_narrow(bits, "band", "bit") or fold.sum(bits):eq(bits.channels)
end

return fold
