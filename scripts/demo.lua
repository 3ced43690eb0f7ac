-- Channel extraction, bitwise ops, morphology and Hamming distances on three real pictures.
-- Usage: gpuimg scripts/demo.lua [folder]
local gi = require "gpuimg"

local samples, folder = (arg[0]:match("^(.*)/") or ".") .. "/samples/", arg[1] or "out"

local function save(img, name, what)
  img:save(folder .. "/" .. name)
  print(("%s/%-16s %s"):format(folder, name, what))
end

print(("Running on %s (%s)."):format(gi.device()))

-- Colour: find what is red, tidy the mask, and keep three bits of grey everywhere else.
local coffee = gi.load(samples .. "coffee.png")
local r, g = coffee:extract("r"), coffee:extract("g")
local red = (r - 2.6 * g):gt(12):open(gi.se.disk(4)):close(gi.se.disk(12))
save(gi.where(red, coffee, g:band(0xE0)), "coffee.png", "the red cup and saucer, on posterised grey")

-- Objects: take away the uneven light, close each coin, and draw the rims.
local coins = gi.load(samples .. "coins.png")
local solid = coins:tophat(71):gt(55):close(gi.se.disk(2)):open(gi.se.disk(12), { border = 0 })
local rims = solid:dilate(3):bxor(solid:erode(3))
save(gi.where(rims, { 255, 40, 0 }, coins), "coins.png", "each coin, outlined")

-- Stereo: compare census signatures at 64 disparities, let neighbours agree, and take the best.
local left, right = gi.load(samples .. "motorcycle_left.png"), gi.load(samples .. "motorcycle_right.png")
local cost = left:extract("g"):census():hamming_cost(right:extract("g"):census(), { disparities = 64 })
local disparity = cost:aggregate():argmin():open(3):close(3)
save(disparity:colorize(), "disparity.png", "the motorcycle's depth: red is near, blue is far")
