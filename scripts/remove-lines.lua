-- Takes the ruled lines and table borders out of a scanned page, and keeps the writing that crosses them.
-- Usage: gpuimg scripts/remove-lines.lua page.png clean.png [shortest line in pixels]
local gi = require "gpuimg"

assert(arg[2], "usage: gpuimg remove-lines.lua page.png clean.png [shortest line in pixels]")
local page = gi.load(arg[1]):gray()
local length = math.max(math.floor(math.min(page.width, page.height) / 12), 45)
length = arg[3] and assert(tonumber(arg[3]), "the shortest line must be a number") or length
local piece, short = math.ceil(length / 4), math.ceil(length / 3) + 8
local too_thick, window = math.ceil(length / 40) + 6, 2 * piece + 1

local ink = page:adaptive_threshold(window, { method = "sauvola", k = 0.1 }):bnot()

-- Letters have straight pieces too. Those of a line join up, even where it leans, to something long. A line that
-- touches a long one, as in a table, may be shorter.
local across = ink:open(gi.se.rect(piece, 1)):dilate(gi.se.rect(1, 3))
local down = ink:open(gi.se.rect(1, piece)):dilate(gi.se.rect(3, 1))
local long = across:open(gi.se.rect(length, 1)):bor(down:open(gi.se.rect(1, length)))
local short_across, short_down = across:open(gi.se.rect(short, 1)), down:open(gi.se.rect(1, short))
local grid = long:reconstruct(short_across:bor(short_down))
across = grid:band(short_across):reconstruct(across):dilate(3)
down = grid:band(short_down):reconstruct(down):dilate(3)

-- Ink stays where it is too thick for a line: strokes that cross one, and solid shapes.
local tall, wide = ink:open(gi.se.rect(1, too_thick)), ink:open(gi.se.rect(too_thick, 1))
local crossing = gi.where(across, tall:band(down:bnot()), wide)
local solid = ink:close(too_thick):band(ink:open(too_thick):dilate(too_thick))
local erased = across:bor(down):band(crossing:bor(solid):bnot())

-- What is erased takes the shade of the paper around it.
gi.where(erased, page:median(3):close(window), page):save(arg[2])
