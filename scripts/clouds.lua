-- Turns the quality band of a Landsat 8 Collection 1 scene into a cloud mask with a safety margin.
local gi = require "gpuimg"

assert(arg[1], "usage: gpuimg clouds.lua BQA.tif [OUT.tif] [MARGIN_IN_PIXELS]")
local quality, margin = gi.load(arg[1]), tonumber(arg[3]) or 3
local MEDIUM, HIGH = 2, 3 -- Two-bit confidences.

local scene = quality:bits(0):bnot() -- Bit 0 marks the fill around it.
local cloud = quality:bits(4):bor(quality:bits(5, 2):ge(MEDIUM))
local shadow, cirrus = quality:bits(7, 2):eq(HIGH), quality:bits(11, 2):eq(HIGH)
local mask = cloud:bor(shadow):bor(cirrus):dilate(gi.se.disk(margin)):band(scene)

mask:save(arg[2] or "out/clouds.tif", { metadata_from = arg[1] })
print(("%.2f%% of the scene is masked"):format(100 * mask:mean { mask = scene }))
