-- For each case, prints the median seconds from a file to the device, and from the device to a new file.
-- usage: gpuimg formats.lua REPEATS [INPUT OUTPUT HOW]...
-- HOW is "mask" to save a `bit` image, or a compression, or "default".
local gi = require "gpuimg"

local function median(times)
  table.sort(times)
  return times[math.ceil(#times / 2)]
end

local function time(input, output, how)
  local loads, saves = {}, {}
  for i = 1, tonumber(arg[1]) do
    os.remove(output)
    local start = gi.clock()
    local loaded = gi.load(input)
    gi.sync()
    loads[i] = gi.clock() - start
    local img = how == "mask" and loaded:cast("bit"):eval() or loaded
    gi.sync()
    start = gi.clock()
    img:save(output, { compression = how ~= "mask" and how ~= "default" and how or nil })
    saves[i] = gi.clock() - start
    loaded:free()
  end
  return median(loads), median(saves)
end

for i = 2, #arg, 3 do
  print(time(unpack(arg, i, i + 2)))
end
