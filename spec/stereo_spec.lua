local gi = require "gpuimg"
local plain = require "spec.support.plain"
local reference = require "spec.support.stereo"
local seeded = require "spec.support.random"

local function with(options, changes)
  local merged = {}
  for _, from in ipairs { options, changes } do
    for name, value in pairs(from) do
      merged[name] = value
    end
  end
  return merged
end

local UNFILTERED = { min_disparity = 0, subpixel = true, uniqueness = 5, lr_check = true, median = 1, speckle_size = 0 }

-- Smooth texture with a step in depth, and noise in the right view.
local function random_pair(random, width, height, channels, type)
  local top = type == "u8" and 255 or 4095
  local left = plain.new(width, height, channels, type, function(x, y, c)
    return top * (0.4 + 0.3 * math.sin(0.4 * x + c) * math.cos(0.3 * y) + 0.2 * random:fraction())
  end)
  local right = plain.new(width, height, channels, type, function(x, y, c)
    return left:at(x + (x + y < width / 2 and 2 or 5), y, c, "reflect") + top * 0.15 * random:fraction()
  end)
  return left, right
end

local function check(random, size, options)
  options = with(UNFILTERED, options)
  local left, right = random_pair(random, size[1], size[2], size[3] or 1, size[4] or "u8")
  local costs, edge = reference.costs(left, right, options.disparities, options.min_disparity)
  local sums = options.block and reference.block_sums(costs, options.block)
    or reference.aggregate(reference.coarse(costs), options.p1 or 18, options.p2 or 90, options.paths or 8, edge)
  plain.check(reference.disparities(sums, options), gi.stereo(random:cropped(left), right:image(), options))
end

describe("stereo with sgm", function()
  it("equals the reference on grey and colour views of both depths", function()
    local random = seeded(1)
    for _, size in ipairs { { 17, 17, 1, "u8" }, { 40, 35, 3, "u8" }, { 33, 9, 2, "u16" }, { 20, 12, 4, "u16" } } do
      check(random, size, { disparities = 9 })
    end
  end)

  it("equals the reference at any size", function()
    local random = seeded(2)
    for _, size in ipairs { { 1, 1 }, { 1, 37 }, { 2, 2 }, { 1100, 1 }, { 260, 3 } } do
      check(random, size, { disparities = 8, min_disparity = -1 })
    end
  end)

  it("takes any number of disparities, also more than the views are wide", function()
    local random = seeded(3)
    for _, count in ipairs { 1, 2, 96, 100, 128, 256, 512, 1024 } do
      check(random, { 19, count > 128 and 2 or 4 }, { disparities = count, min_disparity = 8 - count })
    end
  end)

  it("follows its options", function()
    local random = seeded(4)
    for _, options in ipairs {
      { paths = 2, subpixel = false },
      { paths = 4, uniqueness = 0, lr_check = false, disparities = 70 },
      { p1 = 40, p2 = 250, uniqueness = 40 },
      { p1 = 700, p2 = 5000, uniqueness = 99 },
      { p1 = 0, p2 = 0, min_disparity = 3 },
    } do
      check(random, { 36, 11 }, with({ disparities = 12 }, options))
    end
  end)
end)

describe("stereo with bm", function()
  it("equals the reference for any block and size", function()
    local random = seeded(5)
    for _, case in ipairs { { 17, 17, 9 }, { 1, 1, 3 }, { 140, 6, 1 }, { 270, 3, 5 }, { 5, 90, 3 }, { 45, 44, 41 } } do
      check(random, { case[1], case[2] }, { method = "bm", block = case[3], disparities = 7, min_disparity = -1 })
    end
  end)

  it("takes any number of disparities", function()
    local random = seeded(6)
    for _, count in ipairs { 1, 100, 128, 200, 512, 1000 } do
      check(random, { 19, 3 }, { method = "bm", block = 3, disparities = count, min_disparity = 8 - count })
    end
  end)
end)
