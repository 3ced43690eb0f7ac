-- References for the ops on objects, and masks to try them on. All take and give plain images.
local plain = require "spec.support.plain"

local objects = {}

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

local function at_border(img, i)
  local x, y = position(img, i)
  return x == 0 or y == 0 or x == img.width - 1 or y == img.height - 1
end

-- The labels for which test(pixels) holds, given the list of their indices; the others become 0.
local function sift(labels, test)
  local pixels, kept = {}, {}
  for i, label in ipairs(labels) do
    pixels[label] = pixels[label] or {}
    table.insert(pixels[label], i)
  end
  for label, list in pairs(pixels) do
    kept[label] = test(list) and label or 0
  end
  return objects.map(labels, "i32", function(i)
    return kept[labels[i]]
  end)
end

-- The same for labels, or for the objects of a mask.
local function keep(img, connectivity, test)
  local kept = sift(img.type == "i32" and img or objects.label(img, connectivity), test)
  return objects.map(img, img.type, function(i)
    return kept[i]
  end)
end

function objects.remove_small(img, min_area, connectivity)
  return keep(img, connectivity, function(pixels)
    return #pixels >= min_area
  end)
end

function objects.clear_border(img, connectivity)
  return keep(img, connectivity, function(pixels)
    for _, i in ipairs(pixels) do
      if at_border(img, i) then
        return false
      end
    end
    return true
  end)
end

function objects.fill_holes(mask, connectivity)
  local background = objects.map(mask, "bit", function(i)
    return 1 - mask[i]
  end)
  local holes = objects.clear_border(background, 12 - connectivity)
  return objects.map(mask, "bit", function(i)
    return mask[i] + holes[i]
  end)
end

function objects.regions(labels, intensity)
  local list = {}
  sift(labels, function(pixels)
    local xs, ys, sum_x, sum_y, count, sum = {}, {}, 0, 0, 0, 0
    local record = { label = labels[pixels[1]], area = #pixels }
    for n, i in ipairs(pixels) do
      xs[n], ys[n] = position(labels, i)
      sum_x, sum_y = sum_x + xs[n], sum_y + ys[n]
      local value = intensity and intensity[i]
      if value and value == value then
        count, sum = count + 1, sum + value
        record.min, record.max = math.min(record.min or value, value), math.max(record.max or value, value)
      end
    end
    table.sort(xs)
    record.x, record.width, record.cx = xs[1], xs[#xs] - xs[1] + 1, sum_x / #pixels
    record.y, record.height, record.cy = ys[1], ys[#ys] - ys[1] + 1, sum_y / #pixels
    if intensity then
      record.min, record.max, record.mean = record.min or 0 / 0, record.max or 0 / 0, sum / count
    end
    list[#list + 1] = record.label ~= 0 and record or nil
  end)
  table.sort(list, function(a, b)
    return a.label < b.label
  end)
  return list
end

local METRICS = {
  euclidean = function(dx, dy)
    return math.sqrt(dx * dx + dy * dy)
  end,
  manhattan = function(dx, dy)
    return dx + dy
  end,
  chessboard = math.max,
}

function objects.distance(mask, metric)
  -- The nearest off pixel has a neighbour that is on.
  local xs, ys, measure = {}, {}, METRICS[metric]
  for i, value in ipairs(mask) do
    for _, j in ipairs(value == 0 and neighbours(mask, i, 8) or {}) do
      if mask[j] == 1 then
        xs[#xs + 1], ys[#ys + 1] = position(mask, i)
        break
      end
    end
  end
  return plain.new(mask.width, mask.height, 1, "f32", function(x, y)
    local least = mask:at(x, y) == 0 and 0 or math.huge
    for n = 1, least == 0 and 0 or #xs do
      least = math.min(least, measure(math.abs(xs[n] - x), math.abs(ys[n] - y)))
    end
    return least
  end)
end

local RING = { { 1, 0 }, { 1, -1 }, { 0, -1 }, { -1, -1 }, { -1, 0 }, { -1, 1 }, { 0, 1 }, { 1, 1 }, { 1, 0 } }

-- Guo and Hall's three conditions, on the ring of neighbours anticlockwise from the east.
local function is_removable(mask, x, y, odd_step)
  local p, crossings, n1, n2 = {}, 0, 0, 0
  for k, step in ipairs(RING) do
    p[k] = mask:at(x + step[1], y + step[2]) == 1
  end
  for k = 1, 7, 2 do
    crossings = crossings + (not p[k] and (p[k + 1] or p[k + 2]) and 1 or 0)
    n1, n2 = n1 + ((p[k] or p[k + 1]) and 1 or 0), n2 + ((p[k + 1] or p[k + 2]) and 1 or 0)
  end
  local spared = odd_step and (p[2] or p[3] or not p[8]) and p[1]
    or not odd_step and (p[6] or p[7] or not p[4]) and p[5]
  return crossings == 1 and (math.min(n1, n2) == 2 or math.min(n1, n2) == 3) and not spared
end

function objects.thin(mask)
  repeat
    local changed = false
    for step = 1, 2 do
      local before = mask
      mask = plain.new(mask.width, mask.height, 1, "bit", function(x, y)
        local removed = before:at(x, y) == 1 and is_removable(before, x, y, step == 1)
        changed = changed or removed
        return removed and 0 or before:at(x, y)
      end)
    end
  until not changed
  return mask
end

-- Spreads values, one neighbour at a time, until nothing changes.
function objects.reconstruct(marker, limit, by, connectivity)
  local sign, levels, queue = by == "dilation" and 1 or -1, {}, {}
  local function offer(i, value)
    if value == value and limit[i] == limit[i] then
      value = math.min(value, sign * limit[i])
      if not levels[i] or value > levels[i] then
        levels[i], queue[#queue + 1] = value, i
      end
    end
  end
  for i, value in ipairs(marker) do
    offer(i, sign * value)
  end
  for _, i in ipairs(queue) do
    for _, j in ipairs(neighbours(limit, i, connectivity)) do
      offer(j, levels[i])
    end
  end
  return objects.map(limit, limit.type, function(i)
    return levels[i] and sign * levels[i] or 0 / 0
  end)
end

function objects.local_maxima(img, radius, mask)
  local least = math.huge
  for _, value in ipairs(img) do
    least = value < least and value or least
  end
  return plain.new(img.width, img.height, 1, "bit", function(x, y)
    local value = img:at(x, y)
    for dy = -radius, radius do
      for dx = -radius, radius do
        if (img:at(x + dx, y + dy) or value) > value then
          return 0
        end
      end
    end
    return value > least and (mask and mask:at(x, y) or 1) or 0
  end)
end

objects.MAX_STEPS = 16384

-- For each pixel, how far it is across its plateau to a marker or to a pixel with a lower neighbour.
local function plateau_steps(heights, markers, pixels, around)
  local steps, queue = {}, {}
  for _, i in ipairs(pixels) do
    local shore = markers[i] ~= 0
    for _, j in ipairs(around[i]) do
      shore = shore or heights[j] < heights[i]
    end
    steps[i], queue[#queue + 1] = shore and 0 or objects.MAX_STEPS, shore and i or nil
  end
  for _, i in ipairs(queue) do
    for _, j in ipairs(around[i]) do
      if heights[j] == heights[i] and steps[i] + 1 < steps[j] then
        steps[j], queue[#queue + 1] = steps[i] + 1, j
      end
    end
  end
  return steps
end

-- The rule of docs/objects.md, word for word.
function objects.watershed(heights, markers, mask, connectivity)
  local function is_inside(i)
    return heights[i] == heights[i] and (not mask or mask[i] == 1)
  end
  local pixels, around = {}, {}
  for i = 1, #heights do
    pixels[#pixels + 1], around[i] = is_inside(i) and i or nil, {}
    for _, j in ipairs(neighbours(heights, i, connectivity)) do
      around[i][#around[i] + 1] = is_inside(j) and j or nil
    end
  end
  local steps = plateau_steps(heights, markers, pixels, around)
  local function precedes(i, j)
    return heights[i] < heights[j]
      or heights[i] == heights[j] and (steps[i] < steps[j] or steps[i] == steps[j] and i < j)
  end
  table.sort(pixels, precedes)

  local basins = {}
  for _, i in ipairs(pixels) do
    basins[i] = { i, label = markers[i] }
    table.sort(around[i], precedes)
    for _, j in ipairs(around[i]) do
      local a, b = basins[i], basins[j]
      if b and a ~= b and (a.label == 0 or b.label == 0) then
        a, b = #a > #b and a or b, #a > #b and b or a
        a.label = a.label + b.label
        for _, k in ipairs(b) do
          a[#a + 1], basins[k] = k, a
        end
      end
    end
  end
  return objects.map(heights, "i32", function(i)
    return basins[i] and basins[i].label or 0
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
  specks = function(x, y)
    return (x * 7 + y * y * 13) % 1511 ~= 5
  end,
  blobs = function(x, y)
    return math.sin(0.21 * x + 3 * math.sin(0.04 * y)) * math.sin(0.18 * y + 3 * math.sin(0.05 * x)) > 0.1
  end,
}

-- Sizes on either side of a word and of a tile.
objects.SIZES = { { 1, 1 }, { 70, 1 }, { 1, 70 }, { 32, 32 }, { 33, 5 }, { 64, 33 }, { 291, 67 } }

-- Calls try(mask, description) for each shape, and noise of each density, at each size.
function objects.each_mask(random, sizes, try)
  local shapes = { "off", "on", "checkerboard", "diagonals", "spiral", "specks", "blobs", 0.05, 0.4, 0.6, 0.97 }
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
