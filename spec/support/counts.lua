-- What a piece of code costs, from gi.stats().
local gi = require "gpuimg"

local counts = {}

for _, name in ipairs { "kernels", "compiles" } do
  counts[name] = function(work)
    local before = gi.stats()[name]
    work()
    return gi.stats()[name] - before
  end
end

return counts
