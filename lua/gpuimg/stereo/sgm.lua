-- Semi-global matching.
local cost = require "gpuimg.stereo.cost"

---@type gpuimg.StereoMethod
return {
  defaults = { p1 = 18, p2 = 90, paths = 8 },
  winners = function(features, options)
    return cost.search("sgm", features, options)
  end,
}
