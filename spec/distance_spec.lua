local gi = require "gpuimg"
local objects = require "spec.support.objects"
local plain = require "spec.support.plain"
local seeded = require "spec.support.random"
local trials = require "spec.support.trials"

local SIZES = { { 1, 1 }, { 70, 1 }, { 1, 70 }, { 32, 32 }, { 33, 5 }, { 70, 35 }, { 291, 9 } }

describe("distance", function()
  for seed, metric in ipairs { "euclidean", "manhattan", "chessboard" } do
    it("equals a search for the nearest off pixel: " .. metric, function()
      trials.dirty_pool()
      objects.each_mask(seeded(seed), SIZES, function(mask, context)
        plain.check(objects.distance(mask, metric), mask:image():distance { metric = metric }, context)
      end)
    end)

    it("is exact over long distances: " .. metric, function()
      local random = seeded(seed)
      for _, size in ipairs { { 420, 310 }, { 9000, 3 }, { 70000, 2 }, { 2, 70000 } } do
        local mask = plain.new(size[1], size[2], 1, "bit", function()
          return 1
        end)
        for _ = 1, size[1] < 500 and size[2] < 500 and 12 or seed do
          mask[random:integer(1, #mask)] = 0
        end
        plain.check(objects.distance(mask, metric), mask:image():distance { metric = metric }, table.concat(size, "x"))
      end
    end)
  end

  it("is infinite with no off pixel, as the outside of a crop does not count", function()
    local row = gi.from_table { { 0, 5, 5, 0 } }
    assert.same({ { 0, 1, 1, 0 } }, row:distance():to_table())
    assert.same({ { math.huge, math.huge } }, row:crop(1, 0, 2, 1):distance():to_table())
  end)
end)

describe("thin", function()
  it("equals Guo and Hall's rules, applied pixel by pixel", function()
    trials.dirty_pool()
    objects.each_mask(seeded(5), { { 1, 1 }, { 1, 9 }, { 32, 32 }, { 67, 37 }, { 530, 6 } }, function(mask, context)
      plain.check(objects.thin(mask), mask:image():thin(), context)
    end)
  end)

  it("keeps the objects and holes of a large mask, and leaves nothing to thin", function()
    local mask = gi.noise(1100, 300, { type = "u16" }):lt(25):dilate(gi.se.disk(21)):pad(1, 1, 1, 1)
    local skeleton = mask:thin()
    assert.equal(select(2, mask:label()), select(2, skeleton:label()))
    local sides = { connectivity = 4 }
    assert.equal(select(2, mask:bnot():label(sides)), select(2, skeleton:bnot():label(sides)))
    assert.is_true(skeleton:band(mask):thin():equals(skeleton))
    assert.equal(0, skeleton:erode(3):count())
  end)

  it("thins the same wherever an object lies", function()
    local blob = gi.noise(40, 40):lt(2):pad(30, 30, 30, 30):dilate(gi.se.disk(28))
    assert.is_true(blob:pad(470, 13, 0, 0):thin():equals(blob:thin():pad(470, 13, 0, 0)))
  end)
end)
