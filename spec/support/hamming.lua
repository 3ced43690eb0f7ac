-- Census, Hamming distances and channel choices, from their definitions.
local bit = require "bit"
local ffi = require "ffi"
local plain = require "spec.support.plain"

local hamming = {}

local C_TYPES = { bit = "uint8_t", f32 = "float", f64 = "double" }
local cells = {}
for _, type in ipairs(plain.TYPES) do
  local name = C_TYPES[type] or type:gsub("^i", "int"):gsub("^u", "uint") .. "_t"
  cells[type] = ffi.new(("union { %s value[2]; uint8_t bytes[2][sizeof(%s)]; }"):format(name, name))
end

function hamming.differing_bits(a, b, type)
  local cell, count = cells[type], 0
  cell.value[0], cell.value[1] = a, b
  for i = 0, ffi.sizeof(cell) / 2 - 1 do
    for position = 0, 7 do
      count = count + bit.band(bit.rshift(bit.bxor(cell.bytes[0][i], cell.bytes[1][i]), position), 1)
    end
  end
  return count
end

function hamming.distance(a, a_x, b, b_x, y)
  local count = 0
  for c = 0, math.max(a.channels, b.channels) - 1 do
    count = count + hamming.differing_bits(a:at(a_x, y, c), b:at(b_x, y, c), a.type)
  end
  return count
end

function hamming.census(img, width, height, symmetric, border)
  local offsets = {}
  for dy = -(height - 1) / 2, (height - 1) / 2 do
    for dx = -(width - 1) / 2, (width - 1) / 2 do
      if dy < 0 or dy == 0 and dx < 0 or not symmetric and (dx ~= 0 or dy ~= 0) then
        table.insert(offsets, { dx, dy })
      end
    end
  end
  return plain.new(img.width, img.height, math.ceil(#offsets / 32), "u32", function(x, y, c)
    local word = 0
    for i = 0, math.min(31, #offsets - 32 * c - 1) do
      local dx, dy = unpack(offsets[32 * c + i + 1])
      local other = symmetric and img:at(x - dx, y - dy, 0, border) or img:at(x, y)
      word = word + (img:at(x + dx, y + dy, 0, border) < other and 2 ^ i or 0)
    end
    return word
  end)
end

function hamming.cost(left, right, disparities, lowest)
  return plain.new(left.width, left.height, disparities, "u8", function(x, y, d)
    return hamming.distance(left, x, right, math.min(math.max(x - lowest - d, 0), left.width - 1), y)
  end)
end

-- `sign` is 1 for the least channel and -1 for the greatest.
function hamming.best_index(img, sign)
  return plain.new(img.width, img.height, 1, "u16", function(x, y)
    local best, index = nil, 0
    for c = 0, img.channels - 1 do
      local value = sign * img:at(x, y, c)
      if value == value and (not best or value < best or value == best and 1 / value < 1 / best) then
        best, index = value, c
      end
    end
    return index
  end)
end

return hamming
