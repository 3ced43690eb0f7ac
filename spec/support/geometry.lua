-- Resampling, straight from its definitions, on plain images. Results are f64, not yet rounded.
local plain = require "spec.support.plain"

local geometry = {}

-- The source positions, and their weights, for position i of an axis.
local function shares(method, from, to, i)
  local centre, weights = (i + 0.5) * from / to, {}
  for j = 0, from - 1 do
    local weight = method == "nearest" and (math.floor(centre) == j and 1 or 0)
      or method == "linear" and 1 - math.abs(math.min(math.max(centre - 0.5, 0), from - 1) - j)
      or (math.min((j + 1) * to, (i + 1) * from) - math.max(j * to, i * from)) / from
    weights[#weights + 1] = weight > 0 and { j, weight } or nil
  end
  return weights
end

function geometry.resize(img, width, height, method)
  local columns, rows = {}, {}
  for x = 0, width - 1 do
    columns[x] = shares(method or width < img.width and "area" or "linear", img.width, width, x)
  end
  for y = 0, height - 1 do
    rows[y] = shares(method or height < img.height and "area" or "linear", img.height, height, y)
  end
  return plain.new(width, height, img.channels, "f64", function(x, y, c)
    local sum = -1 / math.huge
    for _, row in ipairs(rows[y]) do
      for _, column in ipairs(columns[x]) do
        sum = sum + row[2] * column[2] * img:at(column[1], row[1], c)
      end
    end
    return sum
  end)
end

-- position(x, y) gives the source's x and y.
function geometry.sample(img, width, height, method, border, position)
  return plain.new(width, height, img.channels, "f64", function(x, y, c)
    local u, v = position(x, y)
    if method == "nearest" then
      return img:at(math.floor(u + 0.5), math.floor(v + 0.5), c, border)
    end
    local sum = 0
    for j = math.floor(v), math.ceil(v) do
      for i = math.floor(u), math.ceil(u) do
        sum = sum + (1 - math.abs(u - i)) * (1 - math.abs(v - j)) * img:at(i, j, c, border)
      end
    end
    return sum
  end)
end

return geometry
