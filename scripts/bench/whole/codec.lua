-- Prints the median seconds from a file to the device, and from the device to a new file.
-- usage: gpuimg codec.lua INPUT OUTPUT REPEATS
local gi = require "gpuimg"

local loads, saves = {}, {}
for i = 1, tonumber(arg[3]) do
  os.remove(arg[2])
  local start = gi.clock()
  local frame = gi.load(arg[1])
  gi.sync()
  local loaded = gi.clock()
  frame:save(arg[2])
  loads[i], saves[i] = loaded - start, gi.clock() - loaded
  frame:free()
end
table.sort(loads)
table.sort(saves)
local middle = math.ceil(#loads / 2)
print(loads[middle], saves[middle])
