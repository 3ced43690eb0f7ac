-- Boxes what differs from a golden picture of a good part. Both are 8-bit, and aligned to within a pixel.
local gi = require "gpuimg"

assert(arg[2], "usage: gpuimg defects.lua GOLDEN PICTURE [OUT.png]")
local golden, picture = gi.load(arg[1]):extract { "r", "g", "b" }, gi.load(arg[2]):extract { "r", "g", "b" }
local TOLERANCE, MIN_AREA = 25, 12

-- A pixel may take any value that the golden picture has next to it.
local wrong = picture:in_range(golden:erode(3) - TOLERANCE, golden:dilate(3) + TOLERANCE):bnot()
local defects = wrong:close(7):remove_small(MIN_AREA):dilate(9):regions()

picture:draw_boxes(defects, { color = { 0, 255, 255 }, thickness = 2 }):save(arg[3] or "out/defects.png")
for _, defect in ipairs(defects) do
  print(("defect at %.0f, %.0f"):format(defect.cx, defect.cy))
end
print(("%d defects"):format(#defects))
