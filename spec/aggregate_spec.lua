local gi = require "gpuimg"
local plain = require "spec.support.plain"
local reference = require "spec.support.stereo"
local seeded = require "spec.support.random"

local function check(random, width, height, count, p1, p2, paths)
  local costs = random:plain(width, height, count, "u8")
  local sums = random:cropped(costs):aggregate { p1 = p1, p2 = p2, paths = paths }
  plain.check(reference.aggregate(costs, p1, p2, paths), sums, ("p1=%d p2=%d paths=%d"):format(p1, p2, paths))
end

describe("aggregate", function()
  it("starts each path with the plain cost", function()
    local costs = gi.from_table { { { 0, 50, 200 }, { 200, 50, 0 } } }
    assert.same(
      { { { 0 + 50 + 10, 100 + 10, 400 }, { 400, 100 + 10, 0 + 50 + 10 } } },
      costs:aggregate({ paths = 2 }):to_table()
    )
  end)

  it("equals the reference at any size", function()
    local random = seeded(1)
    for _, size in ipairs { { 1, 1 }, { 1, 40 }, { 40, 1 }, { 17, 17 }, { 3, 70 }, { 70, 3 }, { 65, 33 } } do
      check(random, size[1], size[2], random:integer(1, 20), random:integer(0, 30), random:integer(0, 127), 8)
    end
  end)

  it("equals the reference with 2 and 4 paths", function()
    local random = seeded(2)
    check(random, 37, 5, 16, 10, 120, 2)
    check(random, 35, 34, 7, 10, 120, 4)
    check(random, 34, 3, 65, 10, 120, 4)
  end)

  it("takes any number of disparities", function()
    local random = seeded(3)
    for _, count in ipairs { 1, 2, 64, 96, 100, 127, 128, 129, 256, 300, 1023 } do
      check(random, count > 256 and 10 or 18, count > 128 and 9 or 3, count, 10, 120, 8)
    end
  end)

  it("does not wrap with large penalties", function()
    local random = seeded(4)
    for _, penalties in ipairs { { 10, 127 }, { 10, 128 }, { 10, 250 }, { 900, 5000 }, { 7936, 7936 }, { 300, 20 } } do
      check(random, 35, 20, 9, penalties[1], penalties[2], 8)
    end
    check(random, 9, 6, 600, 900, 5000, 8)
    local worst = gi.new(65, 65, { channels = 2, fill = { 0, 255 } }):aggregate { p1 = 7936, p2 = 7936 }
    assert.same({ 0, 65528 }, worst:get(32, 32))
  end)

  it("refuses what could overflow, and other numbers of paths", function()
    local costs = gi.new(4, 4, { channels = 4 })
    assert.error_matches(function()
      costs:aggregate { p2 = 7937 }
    end, "'p2' must be a whole number from 0 to 7936")
    assert.error_matches(function()
      costs:cast("u16"):aggregate()
    end, "an image of u8")
    assert.error_matches(function()
      costs:aggregate { paths = 16 }
    end, "2, 4 or 8")
  end)
end)
