-- What the two methods of belief propagation share. runtime/pixel/stereo/belief.h describes them.
local cost = require "gpuimg.stereo.cost"
local errors = require "gpuimg.errors"

---A message is a byte.
local MAX_PENALTY = 255

---@param operation "bp"|"csbp"
---@return gpuimg.StereoMethod
return function(operation)
  return {
    defaults = { p1 = 6, p2 = 24, levels = 4, iterations = 2 },
    winners = function(features, options)
      if options.p2 > MAX_PENALTY then
        errors.raise("option 'p2' must be at most %d for method %q, got %d", MAX_PENALTY, operation, options.p2)
      end
      return cost.search(operation, features, options)
    end,
  }
end
