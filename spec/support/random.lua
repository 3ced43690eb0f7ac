-- Seeded choices for property tests.
local plain = require "spec.support.plain"

local Random = {}
Random.__index = Random

-- From 0 up to, but not including, 1.
function Random:fraction()
  self.state = self.state * 48271 % 2147483647
  return (self.state - 1) / 2147483646
end

function Random:integer(low, high)
  return low + math.floor(self:fraction() * (high - low + 1))
end

function Random:pick(list)
  return list[self:integer(1, #list)]
end

local AWKWARD_FLOATS = { 0, -1 / math.huge, 1, -1, 0.5, 2.5, math.huge, -math.huge, 0 / 0, 3e9, 1e-40 }

-- One value in eight is an extreme or, unless `finite`, an awkward float.
function Random:sample(type, finite)
  local special = self:integer(1, 8) == 1
  if plain.is_float(type) then
    return special and not finite and self:pick(AWKWARD_FLOATS) or (self:fraction() - 0.5) * 600
  end
  return special and self:pick(plain.RANGE[type]) or self:integer(unpack(plain.RANGE[type]))
end

-- A plain image.
function Random:plain(width, height, channels, type, finite)
  return plain.new(width, height, channels, type, function()
    return self:sample(type, finite)
  end)
end

-- The plain image as an offset crop of a larger image of other values.
function Random:cropped(img)
  local left, top = self:integer(1, 9), self:integer(0, 2)
  local around = plain.new(img.width + left + 3, img.height + top + 1, img.channels, img.type, function(x, y, c)
    return img:at(x - left, y - top, c) or self:sample(img.type)
  end)
  return around:image():crop(left, top, img.width, img.height)
end

return function(seed)
  return setmetatable({ state = seed * 1103515245 % 2147483646 + 1 }, Random)
end
