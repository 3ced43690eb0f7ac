-- Conway's Life on a torus, written as arithmetic on shifted images. Each generation is one kernel.
local gi = require "gpuimg"

local output, generations, start = arg[1], tonumber(arg[2] or 1000), arg[3]
if not output or not generations then
  io.stderr:write("Usage: gpuimg life.lua OUTPUT [GENERATIONS [START]]\n")
  io.stderr:write("START is a picture whose bright pixels live; without it, a random soup of 2048x2048.\n")
  os.exit(2)
end

local TORUS = { border = "wrap" }

---@param cells gpuimg.Image
---@return gpuimg.Image
local function step(cells)
  local around
  for dy = -1, 1 do
    for dx = -1, 1 do
      if dx ~= 0 or dy ~= 0 then
        local neighbour = cells:shift(dx, dy, TORUS)
        around = around and around + neighbour or neighbour
      end
    end
  end
  return around:eq(3):bor(around:eq(2):band(cells))
end

local cells = start and gi.load(start):gray():threshold("otsu") or gi.noise(2048, 2048, { type = "bit" })
for _ = 1, generations do
  cells = step(cells):eval()
end
cells:save(output)
print(("%d cells live after %d generations"):format(cells:count(), generations))
