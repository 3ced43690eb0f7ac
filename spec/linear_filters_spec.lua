local counts = require "spec.support.counts"
local filters = require "spec.support.filters"
local gi = require "gpuimg"
local new_random = require "spec.support.random"
local plain = require "spec.support.plain"
local trials = require "spec.support.trials"

local NAN, INF = 0 / 0, math.huge

local function border_of(trial)
  return filters.BORDERS[trial.number % #filters.BORDERS + 1]
end

local function check_box(img, given, width, height, border)
  local exact, result = filters.box(img, width, height, border), given:box(width, height, { border = border })
  local context = ("box(%d, %d), %s"):format(width, height, border)
  if plain.is_float(result.type) then
    filters.check(exact, result, filters.mean_type(img.type), img, context)
  else
    plain.check(filters.cast(exact, img.type), result, context)
  end
end

local function check_gaussian(img, given, sigma, border)
  local exact = filters.gaussian(img, sigma, math.ceil(3 * sigma), border)
  local context = ("gaussian(%g), %s"):format(sigma, border)
  filters.check(exact, given:gaussian(sigma, { border = border }), filters.mean_type(img.type), img, context, 4)
end

describe("box", function()
  it("equals the reference, ties included", function()
    trials.run(1, 14, 180, function(trial)
      local img, random = trial:plain(), trial.random
      check_box(img, trial:given(img), random:integer(1, 9), random:integer(1, 6), border_of(trial))
    end)
  end)

  it("is right across strips and bands, and with boxes larger than the image", function()
    local random = new_random(2)
    for _, case in ipairs {
      { 9000, 2, 1, "u8", 6, 2, "reflect" },
      { 3100, 2, 3, "u8", 7, 1, "reflect" },
      { 60, 30, 1, "u16", 5, 5, "replicate" },
      { 60, 30, 1, "u8", 127, 1, "replicate" },
      { 20, 150, 1, "u8", 3, 61, "replicate" },
      { 700, 1, 3, "u8", 301, 1, "replicate" },
      { 5, 4, 1, "u16", 201, 202, "reflect" },
      { 9, 2, 1, "u8", 4001, 3, "replicate" },
      { 150, 3, 1, "f32", 100, 2, 7 },
      { 4500, 1, 2, "f32", 127, 1, "wrap" },
      { 500, 3, 4, "u8", 15, 2, "wrap" },
      { 260, 14, 3, "i16", 14, 13, 9 },
      { 40, 40, 1, "f64", 64, 33, "replicate" },
      { 5, 2, 9, "f32", 401, 3, "reflect" },
      { 6, 230, 3, "f32", 3, 101, "reflect" },
    } do
      local img = random:plain(case[1], case[2], case[3], case[4], true)
      check_box(img, img:image(), unpack(case, 5))
    end
  end)

  it("keeps NaN, infinity and huge values within their window, at any size", function()
    for _, size in ipairs { 3, 101 } do
      for _, value in ipairs { NAN, INF, -3e38 } do
        local img = gi.new(300, 200, { type = "f32", fill = 2 })
        local smooth = img:paste(gi.new(1, 1, { type = "f32", fill = value }), 120, 90):box(size)
        assert.equal(size ^ 2, smooth:ne(2):count())
      end
    end
  end)

  it("is square by default, and takes options after one size", function()
    local img = gi.noise(9, 9)
    assert.is_true(img:box(3, { border = 0 }):equals(img:box(3, 3, { border = 0 })))
  end)
end)

describe("gaussian", function()
  it("equals the reference", function()
    trials.run(3, 12, 90, function(trial)
      local img = trial:plain()
      check_gaussian(img, trial:given(img), 0.2 + 1.5 * trial.random:fraction(), border_of(trial))
    end)
  end)

  it("is right across tiles, and for sigmas too large for one", function()
    local random = new_random(4)
    for _, case in ipairs {
      { 150, 70, 1, "u8", 1.6, "replicate" },
      { 50, 3, 3, "u8", 4, "replicate" },
      { 3, 70, 1, "u8", 9, "replicate" },
      { 9, 20, 1, "u8", 14, 300 },
      { 5, 4, 3, "f32", 9, "reflect" },
    } do
      local img = random:plain(case[1], case[2], case[3], case[4], true)
      check_gaussian(img, img:image(), case[5], case[6])
    end
  end)

  it("leaves a flat image flat, and any image as it is at sigma 0", function()
    assert.equal(255, gi.new(40, 30, { fill = 255 }):eval():gaussian(3):min())
    assert.is_true(gi.noise(40, 30):gaussian(0):equals(gi.noise(40, 30)))
  end)
end)

describe("convolve", function()
  local function check(random, img, given, width, height, border)
    local rows = {}
    for y = 1, height do
      rows[y] = {}
      for x = 1, width do
        rows[y][x] = random:integer(-16, 16) / 8
      end
    end
    local result, context = given:convolve(rows, { border = border }), ("%dx%d, %s"):format(width, height, border)
    filters.check(
      filters.convolve(img, rows, border),
      result,
      filters.arithmetic(img.type),
      img,
      context,
      width * height
    )
  end

  it("equals the reference", function()
    trials.run(5, 12, 135, function(trial)
      local img, random = trial:plain(), trial.random
      check(random, img, trial:given(img), random:integer(1, 10), random:integer(1, 4), border_of(trial))
    end)
  end)

  it("is right across tiles, and with many weights", function()
    local random = new_random(6)
    for _, case in ipairs { { 140, 70, 1, 3, 4 }, { 20, 19, 3, 17, 18 }, { 30, 2, 1, 200, 1 }, { 3, 30, 1, 1, 150 } } do
      local img = random:plain(case[1], case[2], case[3], "u8")
      check(random, img, img:image(), case[4], case[5], "replicate")
    end
  end)

  it("does not mirror its weights", function()
    assert.same({ { 0, 3, 2, 1, 0 } }, gi.from_table({ { 0, 0, 1, 0, 0 } }):convolve({ { 1, 2, 3 } }):to_table())
  end)
end)

describe("sobel", function()
  it("equals the two convolutions", function()
    trials.run(7, 4, 45, function(trial)
      local img, border, type = trial:plain(nil, nil, true), border_of(trial), filters.arithmetic(trial.type)
      local dx, dy = trial:given(img):sobel { border = border }
      filters.check(filters.convolve(img, { { -1, 0, 1 }, { -2, 0, 2 }, { -1, 0, 1 } }, border), dx, type, img, "dx", 8)
      filters.check(filters.convolve(img, { { -1, -2, -1 }, { 0, 0, 0 }, { 1, 2, 1 } }, border), dy, type, img, "dy", 8)
    end)
  end)
end)

describe("adaptive_threshold", function()
  -- Samples closer to their level than `doubt` may fall either way.
  local function check(img, level, doubt, mask)
    local got, sure = plain.of(mask), 0
    assert.equal("bit", mask.type)
    for i, value in ipairs(img) do
      if math.abs(value - level(i)) >= doubt then
        assert.equal(value >= level(i) and 1 or 0, got[i])
        sure = sure + 1
      end
    end
    assert.is_true(sure > 0.9 * #img)
  end

  it("compares with each method's level", function()
    for _, case in ipairs { { "u8", 1, 127.5 }, { "u16", 3, 32767.5 }, { "f32", 1, 0.5 } } do
      local type, channels, half_range = unpack(case)
      local given = gi.noise(37, 11, { type = type, channels = channels }):eval()
      local img, offset = plain.of(given), half_range / 25
      local mean, bell = filters.box(img, 5, 5), filters.gaussian(img, 1.1, 2)
      local squares = filters.box(plain.of(given:cast("f64") ^ 2), 5, 5)
      for method, level in pairs {
        mean = function(i)
          return plain.cast(mean[i], type) - offset
        end,
        gaussian = function(i)
          return plain.cast(bell[i], type) - offset
        end,
        sauvola = function(i)
          return mean[i] * (1 + 0.3 * (math.sqrt(squares[i] - mean[i] ^ 2) / half_range - 1)) - offset
        end,
      } do
        check(img, level, half_range / 1e4, given:adaptive_threshold(5, { method = method, offset = offset, k = 0.3 }))
      end
    end
  end)

  it("finds blank paper on", function()
    for _, case in ipairs { { "u8", 255 }, { "u8", 0 }, { "f32", 0.7 }, { "f32", 1 / 3 } } do
      local paper = gi.new(50, 40, { type = case[1], fill = case[2] }):eval()
      for _, method in ipairs { "mean", "gaussian", "sauvola" } do
        assert.equal(2000, paper:adaptive_threshold(15, { method = method }):count())
        assert.equal(2000, paper:adaptive_threshold(301, { method = method }):count())
      end
    end
  end)
end)

describe("a linear filter", function()
  it("is one kernel with the per-pixel work around it", function()
    local img = gi.noise(70, 20):eval()
    for name, argument in pairs { box = 5, gaussian = 1, convolve = { { 1, 1 } }, adaptive_threshold = 5 } do
      local fused = gi[name](img:bxor(3), argument):gt(0.5):bxor(img:gt(99))
      assert.equal(
        1,
        counts.kernels(function()
          fused:eval()
        end)
      )
      assert.is_true(fused:equals(gi[name](img:bxor(3):eval(), argument):eval():gt(0.5):bxor(img:gt(99))), name)
    end
  end)

  it("gives the same far from the edges as near them, as does the median", function()
    local img = gi.noise(700, 300):eval():shift(5, -3, { border = 9 }):bxor(1)
    for name, argument in pairs { box = 7, gaussian = 2, convolve = { { 1, 2 }, { 3, 4 } }, median = 3 } do
      local whole = gi[name](img, argument):eval()
      for top = 10, 250, 40 do
        local near = gi[name](img:crop(290, top - 10, 120, 60), argument)
        assert.is_true(whole:crop(300, top, 100, 40):equals(near:crop(10, 10, 100, 40)), name)
      end
    end
  end)

  it("refuses bad arguments by name", function()
    for message, call in pairs {
      ["'width' must be a whole number from 1"] = { "box", 0 },
      ["'sigma' must be a number from 0"] = { "gaussian", NAN },
      ["'weights' must be rows"] = { "convolve", { { 1, 2 }, { 3 } } },
      ["'size' must be an odd number"] = { "adaptive_threshold", 4 },
    } do
      assert.error_matches(function()
        gi[call[1]](gi.new(4, 4), call[2])
      end, message)
    end
  end)
end)
