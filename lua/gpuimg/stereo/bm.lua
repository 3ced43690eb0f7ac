-- Block matching.
local cost = require "gpuimg.stereo.cost"

---@type gpuimg.StereoMethod
return {
  defaults = { block = 9 },
  winners = function(features, options)
    return cost.search("match_blocks", features, options)
  end,
}
