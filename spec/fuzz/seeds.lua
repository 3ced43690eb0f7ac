-- Writes small valid inputs for the fuzzer to start from, in a folder for each parser.
-- usage: gpuimg seeds.lua FOLDER
local files = require "spec.support.files"
local gi = require "gpuimg"

local pack, count = files.pack, 0

local function next_path(parser, extension)
  count = count + 1
  return ("%s/%s/seed-%d.%s"):format(arg[1], parser, count, extension or parser)
end

local function seed(parser, content)
  files.shell("mkdir -p " .. files.quote(arg[1] .. "/" .. parser))
  files.write(next_path(parser), content)
end

local function exif(order)
  local function entry(tag, type, value)
    return pack(order, 2, tag, type) .. pack(order, 4, 1) .. value
  end
  return (order == "<" and "II" or "MM")
    .. pack(order, 2, 42)
    .. pack(order, 4, 8)
    .. pack(order, 2, 4)
    .. entry(274, 3, pack(order, 2, 6, 0))
    .. entry(282, 5, pack(order, 4, 62))
    .. entry(283, 5, pack(order, 4, 62))
    .. entry(296, 4, pack(order, 4, 3))
    .. pack(order, 4, 0, 300, 1)
end
seed("exif", exif "<")
seed("exif", exif ">")

for _, type in ipairs { "bit", "u8", "u16" } do
  for channels = 1, 4 do
    local tile = gi.noise(7, 5, { type = type, channels = channels })
    local img = gi.new(14, 9, { type = type, channels = channels }):paste(tile, 0, 0):paste(tile, 6, 3)
    for _, level in ipairs { 0, 1, 9 } do
      img:save(next_path("png"), { compression = level })
    end
    tile:save(next_path("pnm", channels % 2 == 1 and "pnm" or "pam"))
  end
end
local rows = "\0abcdef\1abcdef\2abcdef\3abcdef\4abcdef"
local text = files.chunk("tEXt", "a\0b")
seed("png", files.png { width = 2, height = 5, color = 2, rows = rows, piece = 9, after = text })
seed("png", files.png { width = 3, height = 5, depth = 16, rows = rows, before = files.chunk("eXIf", exif ">") })
seed("png", files.png { width = 6, height = 5, rows = rows, before = files.chunk("tRNS", "\0a") })
local palette = files.chunk("PLTE", "abcdefghi") .. files.chunk("tRNS", "a")
seed("png", files.png { width = 3, color = 3, rows = "\1\0\1\1", before = palette })

for _, fill in ipairs { 99, { 9, 99, 199 } } do
  local flat = gi.new(512, 520, { fill = fill })
  flat:paste(gi.noise(4, 80, { channels = flat.channels }), 0, 160):save(next_path("jpeg"), { quality = 10 })
end

seed("pnm", "P1\n# a comment\n3 2\n101\n0 1 0\n")
seed("pnm", "P2\r\n2 2\r\n1000\r\n0 7\r\n999 1000\r\n")
seed("pnm", "P3 1 2 15 1 2 3 4 5 6")
seed("pnm", "P5\r\n2 1\r\n100\r\nab")

gi.noise(3, 2, { type = "f32" }):save(next_path("pfm"))
gi.noise(3, 2, { type = "f32", channels = 3 }):save(next_path("pfm"))
seed("pfm", "Pf\r\n1 2\r\n2.5e0\r\nabcdefgh")

for _, dtype in ipairs { "|b1", "|u1", "<i2", ">u4", "<i8", ">u8", "<f2", ">f4", "<f8" } do
  local data = ("\0"):rep(12 * dtype:sub(3))
  seed("npy", files.npy(dtype, "(2, 3, 2)", data))
  seed("npy", files.npy(dtype, "(4, 3)", data, true))
end
