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

---The index of the least or the greatest channel, as `u16`.
---@param img gpuimg.Image
---@param greatest boolean
---@return gpuimg.Image
function fold.best_index(img, greatest)
  local width, height, channels, name = core.shape(img)
  name = name == "bit" and "u8" or name
  img = core.cast(img, name)
  if channels > pixel.NARROW_CHANNELS then
    return core.apply(greatest and "channel_argmax" or "channel_argmin", { img }, {}, width, height, 1, "u16")
  end
  local best, index = core.pick(img, 0), core.constant(width, height, 1, "u16", 0)
  for c = 1, channels - 1 do
    local sample = core.pick(img, c)
    local better = core.formula(greatest and "ranks_above" or "ranks_below", name, sample, best)
    best, index = pixel.select(better, name, sample, best), pixel.select(better, "u16", c, index)
  end
  return index
end

return fold
