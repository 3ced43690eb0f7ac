-- From any method's winners to the disparities that gi.stereo returns.
local components = require "gpuimg.components"
local core = require "gpuimg.core"
local pixel = require "gpuimg.pixel"

local NAN = 0 / 0

---@param disparity gpuimg.Image
---@return gpuimg.Image
local function fill_rows(disparity)
  return core.apply("fill_rows", { disparity }, {})
end

---@param winners gpuimg.Image
---@param options table
---@return gpuimg.Image
return function(winners, options)
  local width, height = core.shape(winners)
  local disparity = core.apply("check_winners", { winners }, options, width, height, 1, "f32")
  if options.median > 1 then
    disparity = pixel.select(disparity:isnan(), "f32", NAN, disparity:median(options.median))
  end
  if options.speckle_size > 0 then
    local kept = components.large_patches(disparity, options.speckle_range, options.speckle_size + 1)
    disparity = pixel.select(kept, "f32", disparity, NAN)
  end
  return options.fill and fill_rows(fill_rows(disparity):transpose()):transpose() or disparity
end
