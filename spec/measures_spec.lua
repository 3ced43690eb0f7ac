local counts = require "spec.support.counts"
local gi = require "gpuimg"
local plain = require "spec.support.plain"
local seeded = require "spec.support.random"

local NAN, row = 0 / 0, plain.row

-- The samples of a channel that lie in the mask and are not NaN.
local function samples_of(img, c, mask)
  local samples = {}
  for i = 1, img.width * img.height do
    local value = img[(i - 1) * img.channels + c]
    if value == value and (not mask or mask[i] ~= 0) then
      samples[#samples + 1] = value
    end
  end
  return samples
end

local function statistics(samples)
  local result = { min = math.huge, max = -math.huge, sum = 0, count = 0 }
  for _, value in ipairs(samples) do
    result.min, result.max = math.min(result.min, value), math.max(result.max, value)
    result.sum, result.count = result.sum + value, result.count + (value ~= 0 and 1 or 0)
  end
  result.mean = result.sum / #samples
  local squares = 0
  for _, value in ipairs(samples) do
    squares = squares + (value - result.mean) ^ 2
  end
  result.std = math.sqrt(squares / #samples)
  return result
end

local function check_reductions(img, actual, mask, names)
  for _, name in ipairs(names) do
    local got = actual[name](actual, { mask = mask and mask:image() })
    for c = 1, img.channels do
      local want = statistics(samples_of(img, c, mask))[name]
      local exact = name ~= "std" and not plain.is_float(img.type)
      local tolerance = exact and 0 or 1e-10 * math.max(math.abs(want), 1)
      assert.near(want, img.channels == 1 and got or got[c], tolerance, name .. " of " .. tostring(actual))
    end
  end
end

describe("reductions", function()
  it("equal their definitions for every type", function()
    local random = seeded(1)
    for _, type in ipairs(plain.TYPES) do
      local img = random:plain(random:integer(100, 300), random:integer(2, 9), 1, type, true)
      check_reductions(img, img:image(), nil, { "min", "max", "sum", "mean", "std", "count" })
    end
  end)

  it("take masks, crops and any number of channels", function()
    local random = seeded(2)
    for _, case in ipairs { { 1, "u8", 5000 }, { 3, "i16", 67 }, { 8, "f32", 33 }, { 11, "u8", 9 } } do
      local img, mask = random:plain(case[3], 5, case[1], case[2], true), random:plain(case[3], 5, 1, "bit")
      check_reductions(img, random:cropped(img), mask, { "max", "std" })
    end
  end)

  it("count bits by the word, also under a mask and in a crop", function()
    local random, names = seeded(5), { "min", "max", "sum", "mean", "std", "count" }
    for _, width in ipairs { 1, 63, 64, 130, 700 } do
      local img, mask = random:plain(width, 9, 1, "bit"), random:plain(width, 9, 1, "bit")
      check_reductions(img, random:cropped(img), nil, names)
      check_reductions(img, img:image(), mask, names)
    end
    for _, channels in ipairs { 2, 3, 7, 9 } do
      local img = random:plain(431, 3, channels, "bit")
      check_reductions(img, random:cropped(img), channels == 2 and random:plain(431, 3, 1, "bit") or nil, { "count" })
    end
    assert.same({ 1, 0 }, { row({ 1, 1 }, "bit"):min(), row({ 0, 0 }, "bit"):max() })
    assert.equal("nan", tostring(row({ 1 }, "bit"):max { mask = row { 0 } }))
  end)

  it("take many rows at a time, in sums that do not overflow", function()
    local random = seeded(6)
    for _, case in ipairs { { 1, 129, 300 }, { 3, 70, 140 }, { 4, 4100, 2 } } do
      local img = random:plain(case[2], case[3], case[1], "u8")
      check_reductions(img, img:image(), nil, { "sum", "std", "count" })
    end
    local white = gi.new(64, 999, { fill = 255 }):eval()
    assert.same({ 255, 0, 64 * 999 }, { white:mean(), white:std(), white:count() })
  end)

  it("cover a large image", function()
    local x, y = gi.coords(1500, 700)
    assert.equal(1500 * 700 * (1499 + 699) / 2, (x + y):cast("u16"):sum())
  end)

  it("skip NaN, and give it only where nothing else is there", function()
    local img = row({ NAN, 2, -4, NAN }, "f32")
    assert.same({ -4, 2, -2, -1, 3, 2 }, { img:min(), img:max(), img:sum(), img:mean(), img:std(), img:count() })
    for _, name in ipairs { "min", "max", "sum", "mean", "std", "otsu" } do
      local value = gi[name](row({ NAN, NAN }, "f32"))
      assert.is_true(value ~= value, name)
    end
  end)

  it("give a sum of 0 and no minimum under an empty mask", function()
    local img, options = row { 255, 255 }, { mask = row { 0, 0 } }
    assert.equal(0, img:sum(options))
    assert.is_true(img:min(options) ~= img:min(options))
  end)

  it("keep infinities, and put -0 below +0", function()
    assert.equal(math.huge, row({ math.huge }, "f32"):min())
    assert.equal(math.huge, row({ 1, math.huge }, "f32"):sum())
    local zeros = row({ 0, -1 / math.huge, 0 }, "f32")
    assert.same({ -math.huge, math.huge }, { 1 / zeros:min(), 1 / zeros:max() })
    local column = gi.from_table({ { 0 }, { -1 / math.huge }, { 0 } }, { type = "f32" })
    assert.same({ -math.huge, math.huge }, { 1 / column:min(), 1 / column:max() })
    assert.same(
      { math.huge, -math.huge },
      { 1 / row({ 1, 0 }, "f32"):min(), 1 / row({ -1, -1 / math.huge }, "f32"):max() }
    )
  end)

  it("round an integer sum once", function()
    assert.equal((2 ^ 32 - 1) * (2049 * 1031), gi.new(2049, 1031, { type = "u32", fill = 2 ^ 32 - 1 }):sum())
  end)

  it("find a small deviation beside a large mean", function()
    assert.near(0.5, row({ 4e9, 4e9 + 1 }, "u32"):std(), 1e-12)
    assert.equal(0, gi.new(100, 7, { type = "f32", fill = 0.1 }):std())
  end)

  it("take in per-pixel work", function()
    local photo = gi.noise(64, 8, { channels = 3 }):eval()
    local grey = photo:gray():eval()
    local function kernels(img)
      return counts.kernels(function()
        img:sum()
      end)
    end
    assert.equal(kernels(grey), kernels(photo:gray() * 2))
  end)
end)

describe("histogram", function()
  local function reference(samples, bins, low, high)
    local result = {}
    for i = 1, bins do
      result[i] = 0
    end
    for _, value in ipairs(samples) do
      if value >= low and value <= high then
        local bin = math.min(math.floor((value - low) * bins / (high - low)), bins - 1) + 1
        result[bin] = result[bin] + 1
      end
    end
    return result
  end

  it("equals its definition", function()
    local random = seeded(3)
    for _, case in ipairs {
      { "bit", 1, {}, 2, 0, 2 },
      { "bit", 3, { masked = true }, 2, 0, 2 },
      { "bit", 1, { bins = 3 }, 3, 0, 2 },
      { "u8", 1, {}, 256, 0, 256 },
      { "u8", 3, {}, 256, 0, 256 },
      { "i8", 3, {}, 256, -128, 128 },
      { "u8", 1, { bins = 16, range = { 64, 128 } }, 16, 64, 128 },
      { "u8", 9, { bins = 7, range = { 10, 80 }, masked = true }, 7, 10, 80 },
      { "u16", 1, {}, 256, 0, 65536 },
      { "i16", 2, { bins = 65536, masked = true }, 65536, -32768, 32768 },
      { "i32", 1, { bins = 10 }, 10, -2 ^ 31, 2 ^ 31 - 1 },
      { "f32", 1, { bins = 100, range = { -50, 2.5 } }, 100, -50, 2.5 },
    } do
      local type, channels, options, bins, low, high = unpack(case)
      local img = random:plain(131, 9, channels, type)
      local mask = options.masked and random:plain(131, 9, 1, "bit") or nil
      local got, from, to =
        img:image():histogram { bins = options.bins, range = options.range, mask = mask and mask:image() }
      assert.same({ low, high }, { from, to })
      for c = 1, channels do
        assert.same(reference(samples_of(img, c, mask), bins, low, high), channels == 1 and got or got[c])
      end
    end
  end)

  it("spans the finite values of floats", function()
    assert.same({ { 2, 1 }, 1, 5 }, { row({ 1, 2, 5, NAN, math.huge }, "f32"):histogram { bins = 2 } })
    assert.same({ 1, 1 }, (row({ -1e308, 1e308 }, "f64"):histogram { bins = 2 }))
  end)

  it("refuses a falling range", function()
    assert.error_matches(function()
      row({ 1 }):histogram { range = { 9, 1 } }
    end, "histogram: option 'range' must rise")
  end)
end)

describe("otsu", function()
  it("takes the lowest of equal thresholds, and a flat image's value", function()
    assert.equal(10, row({ 10, 10, 200, 200 }):otsu())
    assert.equal(7, gi.new(5, 5, { fill = 7 }):otsu())
    assert.equal(0.25, gi.new(5, 5, { type = "f32", fill = 0.25 }):otsu())
  end)

  it("leaves the least variance within the classes", function()
    local random = seeded(4)
    for _, type in ipairs { "u8", "i8", "u16", "i16" } do
      local img = random:plain(30, 5, 1, type)
      local best, least = nil, math.huge
      for _, level in ipairs(img) do
        local classes, within = { {}, {} }, 0
        for _, value in ipairs(img) do
          table.insert(classes[value > level and 2 or 1], value)
        end
        for _, class in ipairs(classes) do
          within = within + (#class > 0 and #class * statistics(class).std ^ 2 or 0)
        end
        if within < least then
          best, least = level, within
        end
      end
      assert.equal(best, img:image():otsu())
    end
  end)

  it("finds the best of many near splits", function()
    local random = seeded(7)
    for trial = 1, 12 do
      local peaks, spread = {}, 2 ^ trial
      for i = 1, 1 + trial % 4 do
        peaks[i] = random:integer(0, 65535 - spread)
      end
      local img = plain.new(500, 4, 1, "u16", function()
        return random:pick(peaks) + random:integer(0, spread)
      end)
      local samples = samples_of(img, 1)
      table.sort(samples)
      local total, below, best, most = statistics(samples).sum, 0, nil, 0
      for n = 1, #samples - 1 do
        below = below + samples[n]
        local between = n * (#samples - n) * (below / n - (total - below) / (#samples - n)) ^ 2
        if samples[n] < samples[n + 1] and between > most then
          best, most = samples[n], between
        end
      end
      assert.equal(best, img:image():otsu())
    end
  end)

  it("treats channels as it does each alone", function()
    for _, case in ipairs { { "f32", 3 }, { "u16", 2 }, { "i8", 9 }, { "i16", 9 }, { "bit", 2 } } do
      local img = gi.noise(70, 9, { type = case[1], channels = case[2] })
      img = (case[1] == "f32" and img * { 1, -50, 0 } or img):eval()
      local together = img:otsu()
      for c = 1, img.channels do
        assert.equal(img:extract(c - 1):eval():otsu(), together[c])
      end
    end
  end)

  it("splits wide types, each channel and a masked part", function()
    for _, type in ipairs { "i32", "f32" } do
      assert.same({ { 0, 0, 1, 1 } }, row({ -900, -890, 5000, 5100 }, type):threshold("otsu"):to_table())
    end
    assert.same({ 1, 50 }, row({ { 1, 50 }, { 9, 90 } }):otsu())
    assert.equal(100, row({ 0, 0, 100, 110 }):otsu { mask = row { 0, 0, 1, 1 } })
  end)
end)

describe("rescale", function()
  it("stretches the finite range over the type", function()
    local img = row({ -1, 0, 3, NAN, math.huge }, "f32")
    assert.same({ { 0, 64, 255, 0, 255 } }, img:rescale("u8"):to_table())
    assert.same({ { -2 ^ 31, -2 ^ 30, 2 ^ 31 - 1, 0, 2 ^ 31 - 1 } }, img:rescale("i32"):to_table())
    assert.is_true(img:rescale("f32"):equals(row({ 0, 0.25, 1, NAN, 1 }, "f32")))
    assert.same({ { 0, 0, 1, 0, 1 } }, img:rescale("bit"):to_table())
  end)

  it("leaves samples that already span the type", function()
    assert.same({ { 0, 7, 255 } }, row({ 0, 7, 255 }):rescale("u8"):to_table())
    assert.same({ { -128, -121, 127 } }, row({ 0, 7, 255 }):rescale("i8"):to_table())
    assert.is_true(row({ 1, 0 }, "bit"):rescale("f32"):equals(row({ 1, 0 }, "f32")))
  end)

  it("takes a range, either way round", function()
    assert.same({ { 255, 204, 0 } }, row({ 0, 12, 99 }):rescale("u8", { from = { 20, 10 } }):to_table())
  end)

  it("copes with flat images and with huge ranges", function()
    assert.same({ { 0, 0 } }, row({ 7, 7 }):rescale("u8"):to_table())
    assert.same({ { 0, 255 } }, row({ -3e38, 3e38 }, "f32"):rescale("u8"):to_table())
    assert.same({ { 0, 255 } }, row({ -1e308, 1e308 }, "f64"):rescale("u8"):to_table())
  end)
end)
