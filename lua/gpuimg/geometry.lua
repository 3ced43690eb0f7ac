-- What the geometric ops and the separable filters are built from.
local core = require "gpuimg.core"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"

local geometry = {}

-- As in runtime/pixel/geometry/resize.h and runtime/pixel/source.h.
local METHODS = { nearest = 0, linear = 1, area = 2 }
local BORDERS = { constant = 1, replicate = 2, reflect = 3, wrap = 4 }

---Beyond this, a tile of the result needs more of a row than a block can hold.
local MOST_SHRINKING = 32

---Adds `border` and `fill` to an operation's parameters.
---@param parameters table
---@param border gpuimg.Border
---@param name gpuimg.Type That the fill is cast to.
---@return table
function geometry.with_border(parameters, border, name)
  local constant = type(border) == "number"
  parameters.border = BORDERS[constant and "constant" or border]
  parameters.fill = constant and core.cast_number(border --[[@as number]], name) or 0
  return parameters
end

---@param img gpuimg.Image
---@param turn? integer 1 or -1 makes it a quarter turn, anticlockwise or clockwise.
---@return gpuimg.Image
function geometry.transpose(img, turn)
  local width, height, channels, name = core.shape(img)
  local samples = channels == 1 and img or pixel.unpacked(img)
  return core.cast(
    core.apply("transpose", { samples }, { turn = turn or 0 }, height, width, channels, samples.type),
    name
  )
end

---@param img gpuimg.Image
---@param width integer
---@param height integer
---@param across string A method.
---@param down string
---@param name gpuimg.Type Of the result; not `bit`.
---@return gpuimg.Image
function geometry.resize(img, width, height, across, down, name)
  local from, _, channels = core.shape(img)
  if from ~= width and (channels > pixel.NARROW_CHANNELS or from > MOST_SHRINKING * width) then
    local columns = geometry.resize(img, from, height, "nearest", down, types.arithmetic(img))
    return geometry.transpose(geometry.resize(geometry.transpose(columns), height, width, "nearest", across, name))
  end
  local methods = { across = METHODS[across], down = METHODS[down] }
  return core.apply("resize", { pixel.unpacked(img) }, methods, width, height, channels, name)
end

return geometry
