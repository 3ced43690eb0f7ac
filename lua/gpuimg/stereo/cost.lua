-- What every stereo method starts from and ends with. runtime/pixel/stereo/cost.h describes the features and the
-- matching cost, and winner.h beside it the winners.
local core = require "gpuimg.core"

local cost = {}

---A method is a module in this folder, named in ops/stereo.lua.
---@class gpuimg.StereoMethod
---@field defaults table<string, any> Its own options, which the methods without them refuse.
---@field winners fun(features: gpuimg.Image, options: table): gpuimg.Image

---@param left gpuimg.Image
---@param right gpuimg.Image
---@return gpuimg.Image
function cost.features(left, right)
  local width, height = core.shape(left)
  return core.apply("stereo_features", { left, right }, {}, width, 3 * height, 2, "u32")
end

---The winners of an operation that gets the features as its input and gi.stereo's options as its parameters.
---@param operation string
---@param features gpuimg.Image
---@param options table
---@return gpuimg.Image
function cost.search(operation, features, options)
  local width, height = core.shape(features)
  return core.apply(operation, { features }, options, width, height / 3, 2, "u32")
end

return cost
