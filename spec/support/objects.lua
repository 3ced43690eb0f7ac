-- References for the ops on objects, and masks to try them on. All take and give plain images.
local plain = require "spec.support.plain"

local objects = {}

-- In the order that settles a watershed's ties.
local STEPS = { { 0, -1 }, { -1, 0 }, { 1, 0 }, { 0, 1 }, { -1, -1 }, { 1, -1 }, { -1, 1 }, { 1, 1 } }

local function position(img, i)
  return (i - 1) % img.width, math.floor((i - 1) / img.width)
end

-- The indices of the pixels next to pixel i.
local function neighbours(img, i, connectivity)
  local list, x, y = {}, position(img, i)
  for n = 1, connectivity do
    local dx, dy = STEPS[n][1], STEPS[n][2]
    list[#list + 1] = img:at(x + dx, y + dy) and i + dy * img.width + dx or nil
  end
  return list
end

-- A plain image of the same size, of sample(index).
function objects.map(img, type, sample)
  return plain.new(img.width, img.height, 1, type, function(x, y)
    return sample(y * img.width + x + 1)
  end)
end

-- Flood fills from each pixel that is on. Returns the labels and the list of areas.
local function flood(img, connectivity, is_on, are_linked)
  local labels, areas = {}, {}
  for first = 1, #img do
    if is_on(img[first]) and not labels[first] then
      local queue, label = { first }, #areas + 1
      labels[first] = label
      for _, i in ipairs(queue) do
        for _, j in ipairs(neighbours(img, i, connectivity)) do
          if not labels[j] and are_linked(img[i], img[j]) then
            labels[j], queue[#queue + 1] = label, j
          end
        end
      end
      areas[label] = #queue
    end
  end
  return objects.map(img, "i32", function(i)
    return labels[i] or 0
  end), areas
end

function objects.label(mask, connectivity)
  return flood(mask, connectivity, function(value)
    return value == 1
  end, rawequal)
end

function objects.large_patches(values, range, min_area)
  local labels, areas = flood(values, 4, function(value)
    return value == value
  end, function(a, b)
    return math.abs(a - b) <= range
  end)
  return objects.map(values, "bit", function(i)
    return labels[i] > 0 and areas[labels[i]] >= min_area and 1 or 0
  end)
end

-- Whether (x, y) is on, for shapes that are hard on one algorithm or another.
local SHAPES = {
  off = function() end,
  on = function()
    return true
  end,
  checkerboard = function(x, y)
    return (x + y) % 2 == 0
  end,
  diagonals = function(x, y)
    return (x + y) % 5 == 0 or x % 64 == y % 64
  end,
  spiral = function(x, y, width, height)
    return math.min(x + (x < y and 2 or 0), y, width - 1 - x, height - 1 - y) % 2 == 0
  end,
  blobs = function(x, y)
    return math.sin(0.21 * x + 3 * math.sin(0.04 * y)) * math.sin(0.18 * y + 3 * math.sin(0.05 * x)) > 0.1
  end,
}

-- Sizes on either side of a word and of a tile.
objects.SIZES = { { 1, 1 }, { 70, 1 }, { 1, 70 }, { 32, 32 }, { 33, 5 }, { 64, 33 }, { 291, 67 } }

-- Calls try(mask, description) for each shape, and noise of each density, at each size.
function objects.each_mask(random, sizes, try)
  local shapes = { "off", "on", "checkerboard", "diagonals", "spiral", "blobs", 0.05, 0.4, 0.6, 0.97 }
  for _, size in ipairs(sizes) do
    local width, height = size[1], size[2]
    for _, shape in ipairs(shapes) do
      local mask = plain.new(width, height, 1, "bit", function(x, y)
        if SHAPES[shape] then
          return SHAPES[shape](x, y, width, height) and 1 or 0
        end
        return random:fraction() < shape and 1 or 0
      end)
      try(mask, ("%s at %dx%d"):format(shape, width, height))
    end
  end
end

return objects
