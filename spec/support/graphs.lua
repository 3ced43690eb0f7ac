-- Seeded random graphs of ops whose results are the same bits on every device.
local files = require "spec.support.files"
local gi = require "gpuimg"
local new_random = require "spec.support.random"
local pixel = require "gpuimg.pixel"
local plain = require "spec.support.plain"

local graphs = {}

local WIDTHS, HEIGHTS = { 1, 2, 9, 32, 37, 70, 129, 517 }, { 1, 2, 7, 19, 70 }
local TYPES = { "u8", "u8", "u8", "bit", "bit", unpack(plain.TYPES) }
local MAX_CHANNELS = 24

local Builder = {}
Builder.__index = Builder

function Builder:integer(low, high)
  return self.random:integer(low, high)
end

function Builder:border()
  return self.random:pick { "replicate", "reflect", "wrap", 0, 1, 77 }
end

-- Stored, and often larger than needed.
function Builder:source()
  local random = self.random
  local type, left, top = random:pick(TYPES), random:pick { 0, 0, 1, 5, 16 }, random:pick { 0, 2 }
  local width, height, channels = self.width + 2 * left, self.height + top, random:pick { 1, 1, 1, 2, 3, 3, 4, 11 }
  local tile = self.values:plain(math.min(width, 41), math.min(height, 13), channels, type)
  local whole = plain.new(width, height, channels, type, function(x, y, c)
    return tile:at(x + 3 * math.floor(y / 13), y, c, "wrap")
  end)
  return whole:image():crop(left, top, self.width, self.height)
end

-- Mostly a recent image, so that graphs are deep as well as wide.
function Builder:any()
  local made = self.made
  return made[self:integer(0, 2) > 0 and self:integer(math.max(#made - 1, 1), #made) or self:integer(1, #made)]
end

function Builder:channel_of(img)
  return img:extract(self:integer(0, img.channels - 1))
end

function Builder:partner(img)
  local other = self:any()
  return (img.channels == 1 or other.channels == img.channels) and other or self:channel_of(other)
end

function Builder:mask()
  local img = self:channel_of(self:any())
  return img.type == "bit" and img or img:gt(self.values:sample(img.type, true))
end

local function whole_numbers(img)
  return plain.is_float(img.type) and img:cast("i16") or img
end

local STEPS = {
  function(b, img)
    local other = b:integer(0, 2) == 0 and b:integer(1, 9) or b:partner(img)
    return img[b.random:pick { "add", "subtract", "multiply", "minimum", "maximum", "absdiff", "lt", "ge" }](img, other)
  end,
  function(b, img)
    img = whole_numbers(img)
    local options = b:integer(0, 1) == 0 and { mask = b:mask(), base = img } or nil
    return img[b.random:pick { "band", "bor", "bxor", "bxor" }](img, b:partner(img):cast(img.type), options)
  end,
  function(b, img)
    return img:cast(b.random:pick(TYPES))
  end,
  function(b, img)
    return gi.where(b:mask(), img, b:partner(img))
  end,
  function(b, img)
    return b:integer(0, 1) == 0 and img:extract { img.channels - 1, 0, b:integer(0, img.channels - 1) }
      or img:gt(b.values:sample(img.type, true)):any()
  end,
  function(b, img)
    local other = b:any():cast(img.type)
    return img.channels + other.channels <= MAX_CHANNELS and gi.merge(img, other) or b:channel_of(img)
  end,
  function(b, img)
    return pixel.view(img, b:integer(-9, 9), b:integer(-2, 2), b.width, b.height, b:border())
  end,
  function(b, img)
    local x, y = b:integer(0, b.width - 1), b:integer(0, b.height - 1)
    local part = img:crop(x, y, b:integer(1, b.width - x), b:integer(1, b.height - y))
    part = b:integer(0, 1) == 0 and part:dilate(3) or part
    if b:integer(0, 1) == 0 then
      return pixel.view(part, -b:integer(0, 9), -b:integer(0, 2), b.width, b.height, b:border())
    end
    return b:partner(img):cast(img.type):paste(part, b:integer(-3, b.width - 1), b:integer(-1, b.height - 1))
  end,
  function(b, img)
    local element = b.random:pick { 3, 4, 15, gi.se.rect(7, 1), gi.se.rect(2, 5), gi.se.cross(3, 3), gi.se.disk(2) }
    local options = b:integer(0, 2) == 0 and { border = b:border() } or nil
    img = b:integer(0, 2) == 0 and b:mask() or img
    return img[b.random:pick { "erode", "dilate", "open", "close" }](img, element, options)
  end,
  function(b, img)
    local x, y = gi.coords(b.width, b.height)
    return gi.where(((x + 3 * y) % 5):lt(2), img, b:integer(0, 1))
  end,
  function(b, img)
    img = b:integer(0, 1) == 0 and img:cast(b.random:pick { "u8", "u16", "f32" }) or img
    local name, size = unpack(b.random:pick { { "box", 5 }, { "median", 3 }, { "median", 5 }, { "gaussian", 1.2 } })
    return img[name](img, size, { border = b:border() })
  end,
  function(b, img)
    local turned = b:integer(0, 1) == 0 and img:transpose() or img:flip(b.random:pick { "x", "y" })
    return turned:resize(b.width, b.height, { method = b.random:pick { "nearest", "nearest", "linear" } })
  end,
  function(b)
    local mask = b:mask()
    return (mask[b.random:pick { "label", "fill_holes", "distance", "thin", "clear_border" }](mask))
  end,
}

-- The graph's last image, then one from its middle that shares work with it. Each variant has the same ops on other
-- sizes, samples and thresholds, so that it needs few new kernels.
function graphs.build(seed, variant)
  local random, values = new_random(seed), new_random(seed + 100000 * variant)
  local b = setmetatable({ random = random, values = values }, Builder)
  b.width, b.height = random:pick(WIDTHS), random:pick(HEIGHTS)
  if variant > 1 then
    b.width, b.height =
      b.width + values:integer(0, math.floor(b.width / 4)), b.height + values:integer(0, math.floor(b.height / 4))
  end
  b.made = { b:source(), b:source() }
  for _ = 1, random:integer(2, 14) do
    table.insert(b.made, random:pick(STEPS)(b, b.made[#b.made]))
  end
  return b.made[#b.made], random:pick(b.made)
end

-- Calls visit(img, name) on both results of each graph.
function graphs.each(first, last, variants, visit)
  for seed = first, last do
    for variant = 1, variants do
      for i, img in ipairs { graphs.build(seed, variant) } do
        visit(img, ("%d-%d-%d"):format(seed, variant, i))
      end
    end
  end
end

function graphs.save(first, last, variants, folder)
  graphs.each(first, last, variants, function(img, name)
    files.write(folder .. "/" .. name, img:to_bytes())
  end)
end

return graphs
