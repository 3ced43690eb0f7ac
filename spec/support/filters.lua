-- The filters, straight from their definitions, on plain images. Linear ones give f64, not yet rounded.
local plain = require "spec.support.plain"

local filters = {}

filters.BORDERS = { "replicate", "reflect", 7, "wrap", "replicate" }

function filters.arithmetic(type)
  return (type == "u32" or type == "i32" or type == "f64") and "f64" or "f32"
end

function filters.mean_type(type)
  return type == "bit" and "f32" or type
end

-- weight(i, j) counts from the window's corner.
local function weighed(img, width, height, border, weight, divisor)
  local left, top = math.floor(width / 2), math.floor(height / 2)
  return plain.new(img.width, img.height, img.channels, "f64", function(x, y, c)
    local sum = 0
    for j = 0, height - 1 do
      for i = 0, width - 1 do
        sum = sum + weight(i, j) * img:at(x + i - left, y + j - top, c, border or "replicate")
      end
    end
    return sum / divisor
  end)
end

function filters.convolve(img, rows, border)
  return weighed(img, #rows[1], #rows, border, function(i, j)
    return rows[j + 1][i + 1]
  end, 1)
end

function filters.box(img, width, height, border)
  return weighed(img, width, height, border, function()
    return 1
  end, width * height)
end

function filters.gaussian(img, sigma, radius, border)
  local bell, total = {}, 0
  for i = 0, 2 * radius do
    bell[i] = math.exp(-(i - radius) ^ 2 / (2 * sigma ^ 2))
    total = total + bell[i]
  end
  return weighed(img, 2 * radius + 1, 2 * radius + 1, border, function(i, j)
    return bell[i] * bell[j]
  end, total ^ 2)
end

local function below(a, b)
  return a < b or a == b and 1 / a < 1 / b
end

function filters.median(img, size, border)
  local radius = (size - 1) / 2
  return plain.new(img.width, img.height, img.channels, img.type, function(x, y, c)
    local numbers = {}
    for j = -radius, radius do
      for i = -radius, radius do
        local value = img:at(x + i, y + j, c, border or "replicate")
        numbers[#numbers + 1] = value == value and value or nil
      end
    end
    table.sort(numbers, plain.is_float(img.type) and below or nil)
    return numbers[math.ceil(#numbers / 2)] or 0 / 0
  end)
end

-- The plain image with each sample cast.
function filters.cast(img, type)
  return plain.new(img.width, img.height, img.channels, type, function(x, y, c)
    return img:at(x, y, c)
  end)
end

-- Checks a result of this type against unrounded values. Its arithmetic may be off by `gain` times a few roundings of
-- the largest sample of `source`, or by `share` of that sample.
function filters.check(exact, img, type, source, context, gain, share)
  local largest = 1
  for _, value in ipairs(source) do
    largest = math.abs(value) < math.huge and math.max(largest, math.abs(value)) or largest
  end
  share = share or filters.arithmetic(source.type) == "f32" and 2e-6 or 1e-14
  assert(img.type == type, ("%s: expected %s, got %s"):format(context, type, img.type))
  local tolerance = largest * (gain or 1) * share + (plain.is_float(type) and 0 or 0.5)
  plain.check(exact, filters.cast(plain.of(img), "f64"):image(), context, tolerance)
end

return filters
