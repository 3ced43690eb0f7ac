-- The stages of stereo matching, from their definitions.
local hamming = require "spec.support.hamming"
local plain = require "spec.support.plain"

local stereo = {}

local NAN = 0 / 0
local DIRECTIONS = { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 }, { 1, 1 }, { -1, -1 }, { -1, 1 }, { 1, -1 } }

local function f32(value)
  return plain.cast(value, "f32")
end

-- A view's census signatures, slopes, and a function for the edge between two pixels.
local function describe_view(view)
  local width, height = view.width, view.height
  local function colour(x, y, c)
    return view:at(x, y, view.channels < 3 and 0 or c, "replicate")
  end
  local grey = plain.new(width, height, 1, "u16", function(x, y)
    return math.floor((9798 * colour(x, y, 0) + 19235 * colour(x, y, 1) + 3735 * colour(x, y, 2) + 16384) / 32768)
  end)
  local total = 0
  for i = 0, width * height - 1 do
    local x, y = i % width, math.floor(i / width)
    total = total + math.abs(grey:at(x + 1, y, 0, "replicate") - grey:at(x - 1, y, 0, "replicate"))
  end
  local gain = f32(16 / math.max(f32(f32(total) / (width * height)), 8))
  local slopes = plain.new(width, height, 3, "u8", function(x, y, c)
    local slope = 0
    for dy = -1, 1 do
      slope = slope + (dy == 0 and 6 or 1) * (colour(x + 1, y + dy, c) - colour(x - 1, y + dy, c))
    end
    return math.min(math.floor(f32(f32(gain / 16 * slope) + 31.5)), 62)
  end)
  local function edge(x, y, other_x, other_y)
    local most = 0
    for c = 0, 2 do
      most = math.max(most, math.abs(colour(x, y, c) - colour(other_x, other_y, c)))
    end
    return math.min(math.floor(f32(gain * most)), 255)
  end
  return hamming.census(grey, 5, 5, false, "replicate"), slopes, edge
end

-- The matching costs, a channel per disparity, and the function for the left view's edges.
function stereo.costs(left, right, count, lowest)
  local left_census, left_slopes, edge = describe_view(left)
  local right_census, right_slopes = describe_view(right)
  local costs = plain.new(left.width, left.height, count, "u8", function(x, y, d)
    local other, slopes = math.min(math.max(x - lowest - d, 0), left.width - 1), 0
    for c = 0, 2 do
      slopes = slopes + math.abs(left_slopes:at(x, y, c) - right_slopes:at(other, y, c))
    end
    return hamming.distance(left_census, x, right_census, other, y) + math.min(slopes, 12)
  end)
  return costs, edge
end

-- What semi-global matching keeps of them.
function stereo.coarse(costs)
  return plain.new(costs.width, costs.height, costs.channels, "u8", function(x, y, d)
    return math.min(costs:at(x, y, d) - costs:at(x, y, d) % 2, 30)
  end)
end

-- With `edge`, a jump is cheaper across one.
function stereo.aggregate(costs, p1, p2, paths, edge)
  local count = costs.channels
  local sums = plain.new(costs.width, costs.height, count, "u32", function()
    return 0
  end)
  local function follow(x, y, dx, dy)
    local before
    while costs:at(x, y) do
      local now, least = {}, before and math.min(unpack(before))
      local jump = edge and math.max(math.floor(p2 * 16 / (16 + edge(x, y, x - dx, y - dy))), math.min(p1, p2)) or p2
      for d = 1, count do
        now[d] = costs:at(x, y, d - 1)
        if before then
          local step = math.min(before[d - 1] or math.huge, before[d + 1] or math.huge) + p1
          now[d] = now[d] + math.min(before[d], step, least + jump) - least
        end
        local i = (y * costs.width + x) * count + d
        sums[i] = sums[i] + now[d]
      end
      x, y, before = x + dx, y + dy, now
    end
  end
  for path = 1, paths do
    local dx, dy = unpack(DIRECTIONS[path])
    for y = 0, costs.height - 1 do
      for x = 0, costs.width - 1 do
        if not costs:at(x - dx, y - dy) then
          follow(x, y, dx, dy)
        end
      end
    end
  end
  sums.type = "u16" -- Without a cast, which would hide an overflow.
  return sums
end

function stereo.block_sums(costs, block)
  local radius = (block - 1) / 2
  local function summed(img, dx, dy)
    return plain.new(img.width, img.height, img.channels, "u32", function(x, y, d)
      local sum = 0
      for i = -radius, radius do
        sum = sum + img:at(x + i * dx, y + i * dy, d, "replicate")
      end
      return sum
    end)
  end
  return summed(summed(costs, 1, 0), 0, 1)
end

-- The best disparities, after the uniqueness and left-right checks.
function stereo.disparities(sums, options)
  local best, lowest = hamming.best_index(sums, 1), options.min_disparity
  local function consistent(x, y)
    local column, winner, least = x - lowest - best:at(x, y), nil, math.huge
    for other = 0, sums.width - 1 do
      local index = best:at(other, y)
      if other - lowest - index == column and sums:at(other, y, index) < least then
        winner, least = index, sums:at(other, y, index)
      end
    end
    return column >= 0 and column < sums.width and math.abs(winner - best:at(x, y)) <= 1
  end
  return plain.new(sums.width, sums.height, 1, "f32", function(x, y)
    local index = best:at(x, y)
    local cost = sums:at(x, y, index)
    for d = 0, sums.channels - 1 do
      if math.abs(d - index) > 1 and sums:at(x, y, d) * (100 - options.uniqueness) < cost * 100 then
        return NAN
      end
    end
    if options.subpixel and index > 0 and index < sums.channels - 1 then
      local before, after = sums:at(x, y, index - 1), sums:at(x, y, index + 1)
      local higher = math.max(before, after)
      index = higher < math.huge and f32(index + f32((before - after) / (2 * (higher - cost)))) or index
    end
    return (not options.lr_check or consistent(x, y)) and index + lowest or NAN
  end)
end

-- NaN in place of the 4-connected patches of up to `size` pixels whose neighbours differ by at most `range`.
function stereo.without_speckles(img, size, range)
  local areas = {}
  return plain.new(img.width, img.height, 1, "f32", function(x, y)
    if not areas[y * img.width + x] then
      local patch = { { x, y } }
      areas[y * img.width + x] = patch
      for _, point in ipairs(patch) do
        for path = 1, 4 do
          local next_x, next_y = point[1] + DIRECTIONS[path][1], point[2] + DIRECTIONS[path][2]
          local value, key = img:at(next_x, next_y), next_y * img.width + next_x
          if value and not areas[key] and f32(math.abs(value - img:at(unpack(point)))) <= range then
            areas[key], patch[#patch + 1] = patch, { next_x, next_y }
          end
        end
      end
    end
    return #areas[y * img.width + x] > size and img:at(x, y) or NAN
  end)
end

-- Each NaN takes the lesser of the nearest values before and after it in the direction (dx, dy).
function stereo.filled(img, dx, dy)
  local function nearest(x, y, sign)
    local value = img:at(x, y)
    if value ~= value then
      return nearest(x + sign * dx, y + sign * dy, sign)
    end
    return value or math.huge
  end
  return plain.new(img.width, img.height, 1, "f32", function(x, y)
    local value = math.min(nearest(x, y, -1), nearest(x, y, 1))
    return value < math.huge and value or NAN
  end)
end

return stereo
