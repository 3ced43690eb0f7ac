-- Boxes what moves in 8-bit frames from a fixed camera. Writes a picture for each frame, and motion.csv.
local gi = require "gpuimg"

local frames, folder = arg[1] and gi.glob(arg[1]) or {}, arg[2] or "out"
assert(#frames >= 3, "usage: gpuimg motion.lua 'FRAMES/*.png' [FOLDER], with three frames or more")

-- The median of three distant frames shows the empty scene.
local a, b, c = gi.load(frames[1]), gi.load(frames[math.ceil(#frames / 2)]), gi.load(frames[#frames])
local background = c:clamp(a:minimum(b), a:maximum(b)):cast("f32")

local found = {}
gi.batch(frames, function(frame, path)
  -- A faint change counts only if it touches a strong one.
  local change, name = frame:absdiff(background), path:match("([^/]*)%.%w+$")
  local moving = change:gt(70):any():reconstruct(change:gt(30):any()):close(5):open(3):remove_small(20)
  background = gi.where(moving, background, 0.95 * background + 0.05 * frame)

  local objects = moving:regions()
  frame:draw_boxes(objects, { color = { 0, 255, 0 }, thickness = 2 }):save(("%s/%s_motion.png"):format(folder, name))
  for _, object in ipairs(objects) do
    object.frame, found[#found + 1] = name, object
  end
end, { shard = false })

gi.save_csv(folder .. "/motion.csv", found, { columns = { "frame", "x", "y", "width", "height", "area" } })
print(("%d objects in %d frames"):format(#found, #frames))
