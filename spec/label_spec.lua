local components = require "gpuimg.components"
local gi = require "gpuimg"
local objects = require "spec.support.objects"
local plain = require "spec.support.plain"
local seeded = require "spec.support.random"
local trials = require "spec.support.trials"

describe("label", function()
  for _, connectivity in ipairs { 4, 8 } do
    it(("equals a flood fill with connectivity %d"):format(connectivity), function()
      objects.each_mask(seeded(connectivity), objects.SIZES, function(mask, context)
        local expected, areas = objects.label(mask, connectivity)
        local labels, count = mask:image():label { connectivity = connectivity }
        plain.check(expected, labels, context)
        assert.equal(#areas, count, context)
      end)
    end)
  end

  it("joins objects across the bands of a large image", function()
    objects.each_mask(seeded(1), { { 530, 500 } }, function(mask, context)
      if context:find("^spiral") or context:find("^0.4") then
        plain.check(objects.label(mask, 8), mask:image():label(), context)
      end
    end)
  end)

  it("counts three objects in a thin image and in its transpose", function()
    assert.equal(3, select(2, gi.from_table({ { 1, 0, 0, 1, 0, 0, 1 } }):label()))
    assert.equal(3, select(2, gi.from_table({ { 1 }, { 0 }, { 0 }, { 1 }, { 0 }, { 0 }, { 1 } }):label()))
  end)

  it("numbers a million objects", function()
    local x, y = gi.coords(2049, 1024)
    local labels, count = ((x + y) % 2):eq(0):label { connectivity = 4 }
    assert.equal(2049 * 512, count)
    assert.equal(count, labels:get(2047, 1023))
    assert.equal(count * (count + 1) / 2, labels:sum())
  end)

  local huge = os.getenv "GPUIMG_TEST_HUGE" and it or pending
  huge("reaches a pixel past 2^31", function()
    local side = 46341
    local mask = gi.new(1, 1, { type = "bit", fill = 1 }):pad(side - 1, side - 1, 0, 0)
    local labels, count = mask:label()
    assert.same({ 1, 1, side - 1 }, { count, labels:get(side - 1, side - 1), labels:regions()[1].cy })
    labels:free()
    assert.equal(side * side - 1, mask:bnot():regions()[1].area)
  end)

  it("takes any one-channel image for a mask, and ends at a crop's edge", function()
    local img = gi.from_table({ { 5, 5, 5, 5, 5 }, { 5, -2, 0 / 0, 0.5, 5 } }, { type = "f32" })
    assert.same({ { 1, 0, 2 } }, img:crop(1, 1, 3, 1):label():to_table())
  end)

  it("refuses a wrong connectivity, and a mask past the limit", function()
    assert.error_matches(function()
      gi.new(4, 4):label { connectivity = 6 }
    end, "label: option 'connectivity' must be 4 or 8, got 6")
    assert.error_matches(function()
      gi.new(100000, 100000):label()
    end, "label: 100000x100000 is too large to label: the limit is 2^33 pixels", 1, true)
    assert.error_matches(function()
      gi.new(100000, 100000):fill_holes()
    end, "fill_holes: 100000x100000 is too large")
  end)
end)

describe("choosing objects", function()
  for _, connectivity in ipairs { 4, 8 } do
    it(("equals the references with connectivity %d"):format(connectivity), function()
      local random, options = seeded(10 + connectivity), { connectivity = connectivity }
      trials.dirty_pool()
      objects.each_mask(random, objects.SIZES, function(mask, context)
        local img, min_area = mask:image(), random:pick { 0, 1, 2, 5, 40, 900 }
        plain.check(objects.remove_small(mask, min_area, connectivity), img:remove_small(min_area, options), context)
        plain.check(objects.clear_border(mask, connectivity), img:clear_border(options), context)
        plain.check(objects.fill_holes(mask, connectivity), img:fill_holes(options), context)
      end)
    end)
  end

  it("takes objects to be 8-connected and holes 4-connected", function()
    local ring = gi.from_table { { 0, 9, 0 }, { 9, 0, 9 }, { 0, 9, 0 } }
    assert.same({ { 0, 1, 0 }, { 1, 1, 1 }, { 0, 1, 0 } }, ring:fill_holes():to_table())
    assert.same({ { 0, 1, 0 }, { 1, 0, 1 }, { 0, 1, 0 } }, ring:remove_small(4):to_table())
    assert.equal(0, ring:remove_small(5):count())
    assert.equal(0, gi.from_table({ { 9, 0, 0 }, { 0, 9, 0 }, { 0, 0, 0 } }):clear_border():count())
  end)

  it("ends at a crop's edge", function()
    local rows = { { 1, 1, 1, 1, 1 }, { 1, 0, 0, 0, 1 }, { 1, 0, 1, 0, 1 }, { 1, 0, 0, 0, 1 }, { 1, 1, 1, 1, 1 } }
    local inner = gi.from_table(rows, { type = "bit" }):crop(1, 1, 3, 3)
    assert.equal(1, inner:fill_holes():count())
    assert.equal(0, inner:crop(1, 0, 2, 3):clear_border():count())
  end)
end)

describe("patches of similar values", function()
  it("are kept from a given area", function()
    local random = seeded(3)
    for _, size in ipairs(objects.SIZES) do
      for _, levels in ipairs { 2, 5, 8, 60 } do
        local values = plain.new(size[1], size[2], 1, "f32", function()
          return random:integer(1, 12) == 1 and 0 / 0 or random:integer(1, levels) / 2
        end)
        local min_area = random:pick { 1, 2, 5, 40, 900 }
        local kept = components.large_patches(values:image(), 1, min_area)
        plain.check(objects.large_patches(values, 1, min_area), kept, ("%d levels, area %d"):format(levels, min_area))
      end
    end
  end)
end)
