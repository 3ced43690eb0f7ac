-- From a rectified pair to a coloured disparity map and a point cloud.
-- Usage: gpuimg scripts/depth.lua [left right folder [disparities [focal baseline [offset]]]]
--
-- `focal` is in pixels, and the points are in the unit of `baseline`. `offset` is how far the right view's principal
-- point lies to the right of the left view's. With no arguments it takes the sample pair, in millimetres.
local gi = require "gpuimg"

local samples = (arg[0]:match("^(.*)/") or ".") .. "/samples/"
local args = #arg > 0 and arg
  or { samples .. "motorcycle_left.png", samples .. "motorcycle_right.png", "out", 80, 999.4, 193, 32.8 }
assert(#args >= 3, "usage: gpuimg depth.lua [left right folder [disparities [focal baseline [offset]]]]")

local function number(index, default)
  return assert(tonumber(args[index] or default), ("argument %d is not a number"):format(index))
end

local left, right, folder = gi.load(args[1]), gi.load(args[2]), args[3]
local disparities, focal, baseline, offset = number(4, 128), number(5, left.width), number(6, 1), number(7, 0)

local disparity = gi.stereo(left, right, { disparities = disparities }):eval()
disparity:colorize():save(folder .. "/disparity.png")
disparity:save(folder .. "/disparity.pfm")

local points = disparity:reproject {
  { 1, 0, 0, -left.width / 2 },
  { 0, 1, 0, -left.height / 2 },
  { 0, 0, 0, focal },
  { 0, 0, 1 / baseline, offset / baseline },
}
gi.save_ply(folder .. "/points.ply", points, { colors = left.type == "u8" and left or left:rescale("u8") })

local known = 100 * (1 - disparity:isnan():mean())
print(
  ("Wrote disparity.png, disparity.pfm and points.ply to %s; %.0f%% of the pixels are known."):format(folder, known)
)
