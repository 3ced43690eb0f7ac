-- Blacks out all but the large bright areas of each picture.
-- usage: gpuimg job.lua FOLDER FILE...
local gi = require "gpuimg"

local function process(photo, path)
  local mask = photo:extract("g"):gt(128):open(5):close(15)
  gi.where(mask, photo, 0):save(arg[1] .. "/" .. path:match("[^/]*$"))
end

if #arg == 2 then
  process(gi.load(arg[2]), arg[2])
else
  gi.batch({ unpack(arg, 2) }, process)
end
