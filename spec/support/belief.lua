-- Belief propagation from its definition. A node has its disparities, their costs, and a message from each side.
local plain = require "spec.support.plain"

local SIDES = { { -1, 0, 2 }, { 1, 0, 1 }, { 0, -1, 4 }, { 0, 1, 3 } } -- dx, dy and the opposite side

local function grid(width, height, make)
  local self = { width = width, height = height }
  function self.at(x, y)
    return x >= 0 and x < width and self[y * width + x] or nil
  end
  for i = 0, width * height - 1 do
    self[i] = make(i % width, math.floor(i / width))
  end
  return self
end

-- The costs of a square of `size` cells, less the least and at most 255.
local function square_costs(cells, x, y, size, disparities)
  local sums, costs, least = {}, {}, math.huge
  for _, d in ipairs(disparities) do
    sums[d] = 0
    for i = 0, size * size - 1 do
      local cell = cells.at(x * size + i % size, y * size + math.floor(i / size))
      sums[d] = sums[d] + (cell and cell[d] or 0)
    end
    least = math.min(least, sums[d])
  end
  for d, sum in pairs(sums) do
    costs[d] = size == 1 and sum or math.min(sum - least, 255)
  end
  return costs, sums
end

local function told(node, d, except)
  local sum = 0
  for side = 1, 4 do
    sum = sum + (side ~= except and node.heard[side][d] or 0)
  end
  return sum
end

local function send(node, side, other, options)
  local message, least = {}, math.huge
  for _, own in ipairs(node.disparities) do
    local sum = node.costs[own] + told(node, own, side)
    least = math.min(least, sum)
    for _, d in ipairs(other.disparities) do
      local penalty = d == own and 0 or math.abs(d - own) == 1 and math.min(options.p1, options.p2) or options.p2
      message[d] = math.min(message[d] or math.huge, sum + penalty)
    end
  end
  for d, value in pairs(message) do
    message[d] = value - least
  end
  other.heard[SIDES[side][3]] = message
end

local function iterate(nodes, options)
  for turn = 0, 2 * options.iterations - 1 do
    for y = 0, nodes.height - 1 do
      for x = (y + turn) % 2, nodes.width - 1, 2 do
        for side, step in ipairs(SIDES) do
          local other = nodes.at(x + step[1], y + step[2])
          if other then
            send(nodes.at(x, y), side, other, options)
          end
        end
      end
    end
  end
end

-- The best `count` of the node's disparities; ties go to the earlier.
local function best(node, sums, count)
  local order, chosen = {}, {}
  for i, d in ipairs(node.disparities) do
    order[i] = (sums[d] + told(node, d)) * 2048 + i
  end
  table.sort(order)
  for i = 1, math.min(count, #order) do
    chosen[i] = node.disparities[order[i] % 2048]
  end
  return chosen
end

-- The beliefs of `options.method`, a channel per disparity; infinite for one that is no candidate.
return function(volume, options)
  local all, pyramid = {}, {}
  for d = 0, volume.channels - 1 do
    all[d + 1] = d
  end
  for level = 0, options.levels - 1 do
    pyramid[level] = grid(math.ceil(volume.width / 2 ^ level), math.ceil(volume.height / 2 ^ level), function(x, y)
      if level > 0 then
        return (square_costs(pyramid[level - 1], x, y, 2, all))
      end
      local costs = {}
      for _, d in ipairs(all) do
        costs[d] = volume:at(x, y, d)
      end
      return costs
    end)
  end
  local nodes
  for level = options.levels - 1, 0, -1 do
    local parents = nodes
    nodes = grid(pyramid[level].width, pyramid[level].height, function(x, y)
      local parent = parents and parents.at(math.floor(x / 2), math.floor(y / 2))
        or { disparities = all, heard = { {}, {}, {}, {} } }
      local node =
        { disparities = parent.disparities, costs = pyramid[level].at(x, y), heard = { unpack(parent.heard) } }
      if options.method == "csbp" then
        local costs, sums = square_costs(pyramid[0], x, y, 2 ^ level, node.disparities)
        node.costs, node.disparities = costs, best(node, sums, math.min(4 * 2 ^ level, 32))
      end
      return node
    end)
    iterate(nodes, options)
  end
  return plain.new(volume.width, volume.height, volume.channels, "f64", function(x, y, d)
    local node = nodes.at(x, y)
    for _, candidate in ipairs(node.disparities) do
      if candidate == d then
        return node.costs[d] + told(node, d)
      end
    end
    return math.huge
  end)
end
