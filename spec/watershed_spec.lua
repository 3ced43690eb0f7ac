local gi = require "gpuimg"
local objects = require "spec.support.objects"
local plain = require "spec.support.plain"
local seeded = require "spec.support.random"
local trials = require "spec.support.trials"

local SIZES = { { 1, 1 }, { 70, 1 }, { 1, 70 }, { 30, 30 }, { 33, 5 }, { 90, 41 } }

-- Noise, terraces with wide plateaus, or flat. The references do not tell -0 from 0.
local function terrain(random, width, height, type)
  local kind, levels = random:integer(1, 4), {}
  for i = 1, 4 do
    levels[i] = random:sample(type) + 0
  end
  return plain.new(width, height, 1, type, function(x, y)
    local terrace = levels[math.floor(2.5 + math.sin(x / 7) + math.sin(y / 5 + x / 9) * 0.5)]
    local value = kind == 1 and random:sample(type) or kind == 2 and random:pick(levels) or kind == 3 and terrace or 1
    return value == 0 and 0 or value
  end)
end

local function sprinkled(random, img, type, background, sample)
  local density = random:pick { 0.002, 0.02, 0.5 }
  return objects.map(img, type, function(i)
    return random:fraction() < density and sample(i) or background
  end)
end

describe("reconstruct", function()
  for seed, type in ipairs(plain.TYPES) do
    it("equals spreading until nothing changes, for " .. type, function()
      local random = seeded(seed)
      trials.dirty_pool()
      for _, size in ipairs(SIZES) do
        for trial = 1, 4 do
          local by, connectivity = trial % 2 == 0 and "dilation" or "erosion", trial <= 2 and 4 or 8
          local limit, values = terrain(random, size[1], size[2], type), terrain(random, size[1], size[2], type)
          local marker = sprinkled(random, limit, type, plain.RANGE[type][trial % 2 + 1], function(i)
            return values[i]
          end)
          local actual = marker:image():reconstruct(limit:image(), { by = by, connectivity = connectivity })
          local context = ("%dx%d, trial %d"):format(size[1], size[2], trial)
          plain.check(objects.reconstruct(marker, limit, by, connectivity), actual, context, 0)
        end
      end
    end)
  end

  it("follows every shape, as a mask and in grey", function()
    local random = seeded(20)
    objects.each_mask(random, { { 64, 33 }, { 291, 67 } }, function(mask, context)
      local seed = random:integer(1, #mask)
      local marker = objects.map(mask, "bit", function(i)
        return (i == seed or i == 1) and 1 or 0
      end)
      local expected = objects.reconstruct(marker, mask, "dilation", 8)
      plain.check(expected, marker:image():reconstruct(mask:image()), context)
      plain.check(expected, marker:image():cast("u8"):reconstruct(mask:image()):cast("bit"), context)
    end)
  end)

  it("works per channel, in the common type", function()
    local limit = gi.from_table { { { 9, 200 }, { 3, 200 }, { 9, 4 } } }
    local result = gi.from_table({ { 7, -1, -1 } }, { type = "i8" }):reconstruct(limit)
    assert.equal("i16", result.type)
    assert.same({ { { 7, 7 }, { 3, 7 }, { 3, 4 } } }, result:to_table())
  end)

  it("does not spread from NaN or through it", function()
    local nan, f32 = 0 / 0, { type = "f32" }
    local result = gi.from_table({ { 5, nan, 9, nan } }, f32):reconstruct(gi.from_table({ { 7, 7, nan, 7 } }, f32))
    assert.is_true(result:equals(gi.from_table({ { 5, 5, nan, nan } }, f32)))
  end)

  it("refuses images that do not match, or are past the limit", function()
    assert.error_matches(function()
      gi.new(4, 4):reconstruct(gi.new(4, 5))
    end, "reconstruct: the marker and the limit must have one size")
    assert.error_matches(function()
      gi.new(4, 4, { channels = 2 }):reconstruct(gi.new(4, 4, { channels = 3 }))
    end, "reconstruct: the marker has 2 channels and the limit 3")
    assert.error_matches(function()
      gi.new(70000, 70000):reconstruct(gi.new(70000, 70000))
    end, "reconstruct: 70000x70000 is too large")
  end)
end)

describe("local_maxima", function()
  it("equals a search of each square", function()
    trials.run(1, 5, 45, function(trial)
      local random = trial.random
      local img = terrain(random, trial.width, 3 * trial.height, trial.type)
      local mask = trial.number % 2 == 0 and random:plain(img.width, img.height, 1, "bit") or nil
      local radius = random:pick { 0, 1, 1, 4 }
      local actual = trial:given(img):local_maxima { radius = radius, mask = mask and mask:image() }
      plain.check(objects.local_maxima(img, radius, mask), actual, "trial " .. trial.number)
    end)
  end)

  it("marks flat tops, but not a flat ground", function()
    assert.same({ { 0, 0, 0, 1, 1, 0, 1 } }, gi.from_table({ { 2, 2, 2, 5, 5, 2, 3 } }):local_maxima():to_table())
  end)
end)

describe("watershed", function()
  local function random_markers(random, img)
    return sprinkled(random, img, "i32", 0, function(i)
      return random:pick { i, -i, 1 }
    end)
  end

  for seed, type in ipairs(plain.TYPES) do
    it("follows its rule, on " .. type, function()
      local random = seeded(30 + seed)
      trials.dirty_pool()
      for _, size in ipairs(SIZES) do
        for _, connectivity in ipairs { 4, 8, 8 } do
          local heights = terrain(random, size[1], size[2], type)
          local markers = random_markers(random, heights)
          local actual = heights:image():watershed(markers:image(), { connectivity = connectivity })
          plain.check(objects.watershed(heights, markers, nil, connectivity), actual, table.concat(size, "x"))
        end
      end
    end)
  end

  it("follows its rule inside masks of every shape", function()
    local random = seeded(40)
    objects.each_mask(random, { { 33, 5 }, { 100, 67 } }, function(mask, context)
      local heights, connectivity = terrain(random, mask.width, mask.height, "u8"), random:pick { 4, 8 }
      local markers = random_markers(random, mask)
      local actual = heights:image():watershed(markers:image(), { mask = mask:image(), connectivity = connectivity })
      plain.check(objects.watershed(heights, markers, mask, connectivity), actual, context)
    end)
  end)

  it("makes basins that are connected, hold their markers and fill just what they can reach", function()
    local heights, mask = gi.noise(600, 500):rshift(5), gi.noise(600, 500, { seed = 1 }):gt(85)
    local seeds, sides = gi.noise(600, 500, { type = "u16", seed = 2 }):lt(5):band(mask), { connectivity = 4 }
    local markers, count = seeds:label(sides)
    local basins = heights:watershed(seeds, { mask = mask, connectivity = 4 })
    assert.is_true(count > 10)
    assert.is_true(basins:ne(0):equals(seeds:reconstruct(mask, sides)))
    assert.is_true(basins:band(seeds):equals(markers))
    for label = 1, count do
      assert.equal(1, select(2, basins:eq(label):label(sides)))
    end
  end)

  it("shares a plateau by distance, and gives a tie to the earlier side", function()
    local markers = gi.from_table { { 2, 0, 0, 0, 0, 0, 1, 0 } }
    assert.same({ { 2, 2, 2, 2, 1, 1, 1, 1 } }, gi.new(8, 1):watershed(markers):to_table())
    local heights = gi.from_table { { 0, 5, 5, 5, 5, 1, 0, 0 } }
    assert.same({ { 2, 2, 2, 1, 1, 1, 1, 1 } }, heights:watershed(markers):to_table())
  end)

  it("gives a basin without a marker to the side with the lower pass", function()
    local markers = gi.from_table { { 1, 0, 0, 0, 0, 0, 2 } }
    local heights = gi.from_table { { 0, 9, 1, 2, 3, 8, 4 } }
    assert.same({ { 1, 1, 2, 2, 2, 2, 2 } }, heights:watershed(markers):to_table())
  end)

  it("stops counting steps at the stated limit", function()
    local width = 2 * objects.MAX_STEPS + 100
    local ends = gi.coords(width, 1) % (width - 1)
    assert.equal(objects.MAX_STEPS + 1, gi.new(width, 1):watershed(ends:eq(0)):eq(2):count())
  end)

  it("refuses markers that are no labels, and other sizes", function()
    local img = gi.new(4, 4)
    assert.error_matches(function()
      img:watershed(img / 2)
    end, "watershed: argument 'markers' must be a one%-channel image of integers")
    assert.error_matches(function()
      img:watershed(gi.new(4, 5))
    end, "watershed: the markers and the heights must have one size")
    assert.error_matches(function()
      img:watershed(img, { mask = gi.new(5, 4) })
    end, "watershed: the mask and the heights must have one size")
  end)
end)
