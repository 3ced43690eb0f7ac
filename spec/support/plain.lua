-- Images as plain Lua values, for references that are written from the definition.
local ffi = require "ffi"
local gi = require "gpuimg"

local plain = {}

plain.TYPES = { "bit", "u8", "i8", "u16", "i16", "u32", "i32", "f32", "f64" }

plain.RANGE = {
  bit = { 0, 1 },
  u8 = { 0, 255 },
  i8 = { -128, 127 },
  u16 = { 0, 65535 },
  i16 = { -32768, 32767 },
  u32 = { 0, 2 ^ 32 - 1 },
  i32 = { -2 ^ 31, 2 ^ 31 - 1 },
  f32 = { -math.huge, math.huge },
  f64 = { -math.huge, math.huge },
}

function plain.is_float(type)
  return type == "f32" or type == "f64"
end

-- Ties to even, clamped, NaN to 0.
function plain.cast(value, type)
  if type == "f64" then
    return value
  elseif type == "f32" then
    return value ~= value and value or ffi.new("float[1]", value)[0]
  elseif value ~= value then
    return 0
  elseif type == "bit" then
    return value ~= 0 and 1 or 0
  end
  value = math.min(math.max(value, plain.RANGE[type][1]), plain.RANGE[type][2])
  local below = math.floor(value)
  local up = value - below > 0.5 or value - below == 0.5 and below % 2 == 1
  return below + (up and 1 or 0)
end

-- Where a position outside 0..size-1 reads; nil unless the border is one of the named ones.
local function border_position(position, size, border)
  if position >= 0 and position < size then
    return position
  elseif border == "replicate" or border == "reflect" and size == 1 then
    return position < 0 and 0 or size - 1
  elseif border == "wrap" then
    return position % size
  elseif border == "reflect" then
    position = position % (2 * size - 2)
    return position < size and position or 2 * size - 2 - position
  end
end

local Plain = {}
Plain.__index = Plain

-- x, y and c count from 0, and one channel repeats. Outside, with no border, it is nil.
function Plain:at(x, y, c, border)
  x, y = border_position(x, self.width, border), border_position(y, self.height, border)
  if not (x and y) then
    return border and plain.cast(border, self.type)
  end
  return self[(y * self.width + x) * self.channels + (self.channels == 1 and 0 or c or 0) + 1]
end

function Plain:image()
  local rows = {}
  for y = 0, self.height - 1 do
    rows[y + 1] = {}
    for x = 0, self.width - 1 do
      local first = (y * self.width + x) * self.channels
      rows[y + 1][x + 1] = { unpack(self, first + 1, first + self.channels) }
    end
  end
  return gi.from_table(rows, { type = self.type })
end

-- Each sample is sample(x, y, c), cast to the type.
function plain.new(width, height, channels, type, sample)
  local self, count = { width = width, height = height, channels = channels, type = type }, 0
  for y = 0, height - 1 do
    for x = 0, width - 1 do
      for c = 0, channels - 1 do
        count = count + 1
        self[count] = plain.cast(sample(x, y, c), type)
      end
    end
  end
  return setmetatable(self, Plain)
end

-- A gpuimg image of one row.
function plain.row(values, type)
  return gi.from_table({ values }, { type = type })
end

-- The samples of a gpuimg image.
function plain.of(img)
  local rows, channels = img:to_table(), img.channels
  return plain.new(img.width, img.height, channels, img.type, function(x, y, c)
    return channels == 1 and rows[y + 1][x + 1] or rows[y + 1][x + 1][c + 1]
  end)
end

local function describe(img)
  return ("%dx%dx%d %s"):format(img.width, img.height, img.channels, img.type)
end

-- Raises unless the image has the shape, type and samples of `expected`, a plain image. NaN equals
-- NaN; without a tolerance, -0 differs from +0.
function plain.check(expected, img, context, tolerance)
  context = context and context .. ": " or ""
  if describe(expected) ~= describe(img) then
    error(("%sexpected %s, got %s"):format(context, describe(expected), describe(img)), 2)
  end
  for i, got in ipairs(plain.of(img)) do
    local want = expected[i]
    local same = want == got and (tolerance or 1 / want == 1 / got) or want ~= want and got ~= got
    if not (same or tolerance and math.abs(want - got) <= tolerance) then
      local pixel = math.floor((i - 1) / img.channels)
      local at = ("x=%d y=%d c=%d"):format(pixel % img.width, math.floor(pixel / img.width), (i - 1) % img.channels)
      error(("%s%s at %s: expected %.17g, got %.17g"):format(context, describe(img), at, want, got), 2)
    end
  end
end

return plain
