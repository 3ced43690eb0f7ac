-- From any method's winners to the disparities that gi.stereo returns.
local components = require "gpuimg.components"
local core = require "gpuimg.core"
local pixel = require "gpuimg.pixel"

local NAN = 0 / 0

---@param winners gpuimg.Image
---@param options table
---@return gpuimg.Image
return function(winners, options)
  local width, height = core.shape(winners)
  local disparity = core.apply("check_winners", { winners }, options, width, height, 1, "f32")
  if options.speckle_size > 0 then
    local kept = components.large_patches(disparity, options.speckle_range, options.speckle_size + 1)
    disparity = pixel.select(kept, "f32", disparity, NAN)
  end
  return options.fill and core.apply("fill_rows", { disparity }, {}) or disparity
end
