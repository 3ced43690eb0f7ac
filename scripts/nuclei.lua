-- Counts and measures bright nuclei, also those that touch. Writes nuclei.csv and nuclei.png.
local gi = require "gpuimg"

assert(arg[1], "usage: gpuimg nuclei.lua IMAGE [FOLDER]")
local img, folder = gi.load(arg[1]):gray(), arg[2] or "out"

local smooth = img:gaussian(1)
local mask = smooth:threshold("otsu"):fill_holes():remove_small(12)

-- A nucleus has a bright point deep inside it. Flood the mask from those.
local depth = mask:distance()
local radius = mask:count() > 0 and 3 * depth:mean { mask = mask } or 1 -- True of a disk.
local hills = (depth * smooth):gaussian(radius / 5)
local tops = hills:local_maxima { radius = math.ceil(radius / 2), mask = mask }
local labels = (-hills):watershed(tops:dilate(3), { mask = mask })

local nuclei = labels:regions { intensity = img }
gi.save_csv(folder .. "/nuclei.csv", nuclei)

local grey = img:rescale("u8")
local tinted = 0.5 * grey + 0.6 * labels:colorize { map = "labels" }
gi.where(labels, tinted:cast("u8"), grey):save(folder .. "/nuclei.png")
print(("%d nuclei"):format(#nuclei))
