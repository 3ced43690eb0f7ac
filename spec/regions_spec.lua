local gi = require "gpuimg"
local objects = require "spec.support.objects"
local plain = require "spec.support.plain"
local seeded = require "spec.support.random"
local trials = require "spec.support.trials"

-- The reference rounds each step of its sum, so means get a tolerance.
local function check_records(expected, actual, context)
  assert.equal(#expected, #actual, context)
  for i, record in ipairs(expected) do
    local size = record.mean and math.max(-record.min, record.max)
    for field, want in pairs(record) do
      local got = actual[i][field]
      local same = want == got or want ~= want and got ~= got
      if not (same or field == "mean" and size < math.huge and math.abs(want - got) <= 1e-12 * size) then
        error(("%s: %s of label %d: expected %.17g, got %.17g"):format(context, field, record.label, want, got))
      end
    end
  end
end

-- Touching patches, with labels of any size and sign, some in several pieces.
local function scattered_labels(random, width, height)
  local names, side = { 0, 2 ^ 31 - 1, -2 ^ 31 }, random:pick { 1, 3, 40 }
  for i = #names + 1, random:pick { 5, 3000 } do
    names[i] = random:integer(0, 1) == 0 and random:integer(-50, 900) or random:sample("i32")
  end
  local patches = plain.new(width, height, 1, "i32", function()
    return random:pick(names)
  end)
  return plain.new(width, height, 1, "i32", function(x, y)
    return patches:at(math.floor(x / side), math.floor(y / side))
  end)
end

describe("regions", function()
  it("labels a bit image and measures its objects", function()
    local random = seeded(1)
    trials.dirty_pool()
    objects.each_mask(random, objects.SIZES, function(mask, context)
      local connectivity = random:pick { 4, 8 }
      local expected = objects.regions((objects.label(mask, connectivity)))
      check_records(expected, mask:image():regions { connectivity = connectivity }, context)
    end)
  end)

  for seed, type in ipairs(plain.TYPES) do
    it("measures any labels, and an intensity of " .. type, function()
      local random = seeded(seed)
      for _, size in ipairs { { 1, 1 }, { 33, 5 }, { 1, 70 }, { 131, 70 } } do
        local labels = scattered_labels(random, size[1], size[2])
        local intensity = random:plain(size[1], size[2], 1, type)
        local actual = labels:image():regions { intensity = intensity:image() }
        check_records(objects.regions(labels, intensity), actual, table.concat(size, "x"))
      end
    end)
  end

  it("gives these fields and no others, for labels of any integer type", function()
    local labels = gi.from_table({ { 9, 9, 9, 9 }, { 9, 7, 7, 0 }, { 9, 2, 7, 0 } }):crop(1, 1, 3, 2)
    assert.same({
      { label = 2, area = 1, x = 0, y = 1, width = 1, height = 1, cx = 0, cy = 1 },
      { label = 7, area = 3, x = 0, y = 0, width = 2, height = 2, cx = 2 / 3, cy = 1 / 3 },
    }, labels:regions())
    assert.same({}, gi.new(5, 5):regions())
  end)

  it("gives lists for an intensity of several channels", function()
    local colour = gi.from_table { { { 1, 20, 5 }, { 3, 10, 5 }, { 99, 99, 99 } } }
    local region = gi.from_table({ { 1, 1, 0 } }):regions({ intensity = colour })[1]
    assert.same({ { 1, 10, 5 }, { 3, 20, 5 }, { 2, 15, 5 } }, { region.min, region.max, region.mean })
  end)

  it("keeps the precision of a faint region beside a bright one", function()
    local intensity = gi.from_table({ { 1e308, 1.5e308, 1e-200, 2e-200 } }, { type = "f64" })
    local list = gi.from_table({ { 1, 1, 2, 2 } }):regions { intensity = intensity }
    assert.near(1, list[1].mean / 1.25e308, 1e-15)
    assert.near(1, list[2].mean / 1.5e-200, 1e-15)
  end)

  it("sums a region that many threads share exactly", function()
    local x = gi.coords(1500, 1001)
    local region = gi.new(1500, 1001, { fill = 3 }):regions({ intensity = x })[1]
    assert.same({ 1501500, 749.5, 500, 749.5 }, { region.area, region.cx, region.cy, region.mean })
  end)

  it("lists a great many regions in order", function()
    local x, y = gi.coords(400, 300)
    local list = (7 * (x + 400 * y) + 7):cast("i32"):regions()
    assert.equal(120000, #list)
    for i, region in ipairs(list) do
      assert(region.label == 7 * i and region.x + 400 * region.y == i - 1)
    end
  end)

  it("holds on to no list that the script has dropped", function()
    local mask, lists = gi.noise(200, 200):lt(20):eval(), setmetatable({}, { __mode = "v" })
    for i = 1, 20 do
      lists[i] = mask:regions()
    end
    collectgarbage()
    assert.is_nil(next(lists))
  end)

  it("leaves the collector on or off as it was, and able to keep up", function()
    local x, y = gi.coords(100, 100)
    local labels, most = (x + 100 * y):cast("i32"):eval(), 0
    labels:regions() -- Now the pool has its blocks, and asks for no collection of its own.
    collectgarbage("stop")
    labels:regions()
    local restarted = collectgarbage("isrunning")
    collectgarbage("restart")
    assert.is_false(restarted)
    collectgarbage()
    local before = collectgarbage("count")
    for _ = 1, 40 do
      labels:regions()
      most = math.max(most, collectgarbage("count"))
    end
    assert.is_true(collectgarbage("isrunning"))
    assert.is_true(most < 3 * before + 30000) -- All 40 lists take 100,000 KiB.
  end)

  it("refuses what is no labels, and an intensity of another size", function()
    assert.error_matches(function()
      gi.new(4, 4, { type = "f32" }):regions()
    end, "regions: argument 'labels' must be a one%-channel image of integers")
    assert.error_matches(function()
      gi.new(4, 4, { type = "u32", fill = 2 ^ 31 }):regions()
    end, "regions: labels must fit i32, got 2147483648")
    assert.error_matches(function()
      gi.new(4, 4):regions { intensity = gi.new(4, 5) }
    end, "regions: the labels and the intensity must have one size")
  end)
end)

describe("remove_small and clear_border", function()
  it("work per label on i32, and keep the numbers", function()
    local random = seeded(20)
    for _ = 1, 4 do
      for _, size in ipairs(objects.SIZES) do
        local labels, min_area = scattered_labels(random, size[1], size[2]), random:pick { 0, 2, 9, 10, 500 }
        plain.check(objects.remove_small(labels, min_area), labels:image():remove_small(min_area))
        plain.check(objects.clear_border(labels), labels:image():clear_border())
      end
    end
  end)
end)
