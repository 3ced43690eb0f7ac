local gi = require "gpuimg"
local pixels = require "spec.support.pixels"
local plain = require "spec.support.plain"
local trials = require "spec.support.trials"

local COMPARISONS = { "eq", "ne", "lt", "le", "gt", "ge" }
local FAR = { 0 / 0, math.huge, -math.huge, 2 ^ 32, -2 ^ 31 - 1, 256, -1, 1e30 }

-- Makes numbers on, beside and far from the image's samples.
local function near(trial, img)
  return function()
    local random = trial.random
    return random:integer(1, 5) == 1 and random:pick(FAR) or random:pick(img) + random:pick { 0, 0, 0.5, -1e-6, 1 }
  end
end

describe("comparisons", function()
  it("equal the reference against numbers, on either side", function()
    trials.run(1, 9, 540, function(trial)
      local img = trial:plain()
      local numbers = trial:numbers(near(trial, img))
      trial:check(pixels, trial.random:pick(COMPARISONS), img, numbers)
      if trial.number > 9 then
        trial:check(pixels, trial.random:pick(COMPARISONS), numbers, img)
      end
    end)
  end)

  it("equal the reference between images of any two types", function()
    trials.run(2, 9, 540, function(trial)
      local img, other = trial:plain(), trial.random:pick(plain.TYPES)
      other = trial.number % 2 == 0 and pixels.cast(img, other) or trial:plain(other, 1)
      trial:check(pixels, trial.random:pick(COMPARISONS), img, other)
    end)
  end)

  it("do not round a fractional threshold, except to f32 for f32", function()
    assert.same({ { 0, 1 } }, gi.from_table({ { 10, 11 } }):gt(10.6):to_table())
    assert.same({ { 0, 1 } }, gi.from_table({ { 10, 11 } }):threshold(10.6):to_table())
    assert.equal(1, gi.new(1, 1, { type = "f32", fill = 0.1 }):eq(0.1):get(0, 0))
  end)

  it("find NaN", function()
    trials.run(6, 2, 27, function(trial)
      trial:check(pixels, "isnan", trial:plain())
    end)
  end)
end)

describe("any, all and in_range", function()
  it("equal the reference, narrow and wide", function()
    trials.run(4, 6, 180, function(trial)
      -- All but a few samples are alike, or else every pixel would give the same answer.
      local name = trial.number % 2 == 0 and "any" or "all"
      local img = plain.new(trial.width, trial.height, trial.channels, trial.type, function()
        local odd = trial.random:integer(0, trial.channels) == 0
        return odd == (name == "any") and trial.random:pick { 1, 100, 0.5 } or trial.random:pick { 0, 0 / 0 }
      end)
      trial:check(pixels, name, img)
    end)
    trials.run(5, 4, 180, function(trial)
      local img = trial:plain()
      local low, high = trial:operand(trial.type, near(trial, img)), trial:numbers(near(trial, img))
      trial:check(pixels, "in_range", img, trial.random:pick { low, -math.huge }, trial.random:pick { high, math.huge })
    end)
  end)

  it("include both ends of a range", function()
    local img = gi.from_table { { { 1, 9 }, { 2, 7 }, { 3, 8 }, { 0, 8 } } }
    assert.same({ { 1, 0, 1, 0 } }, img:in_range({ 1, 8 }, { 3, 9 }):to_table())
  end)
end)

describe("where", function()
  it("equals the reference for every mask and mix of operands", function()
    trials.run(3, 12, 540, function(trial)
      local function number()
        return trial.random:pick { 0, 1, -1, 255, 256, 0.5, 0 / 0, 2 ^ 31 }
      end
      local mask, other = trial:plain(trial.random:pick(plain.TYPES), 1), trial.random:pick(plain.TYPES)
      trial:check(pixels, "where", mask, trial:operand(trial.type, number), trial:operand(other, number))
    end)
  end)

  it("follows a mask with long stretches of on and off", function()
    local mask = plain.new(1500, 3, 1, "bit", function(x, y)
      return (x + 97 * y) % 500 < 200 and 1 or (x + 97 * y) % 500 < 420 and 0 or x % 3
    end)
    for channels, type in ipairs { "f32", "u16", "u8" } do
      local a = gi.noise(1500, 3, { type = type, channels = channels })
      local on, off = plain.of(a), plain.of(a:flip "x")
      local expected = plain.new(1500, 3, channels, type, function(x, y, c)
        return (mask:at(x, y) == 1 and on or off):at(x, y, c)
      end)
      plain.check(expected, gi.where(mask:image(), on:image(), off:image()))
    end
  end)

  it("gives at least u8 for two numbers", function()
    assert.equal("u8", gi.where(gi.new(1, 1), 1, 0).type)
  end)

  it("refuses a mask with several channels, and operands of another size", function()
    assert.error_matches(function()
      gi.where(gi.new(2, 2, { channels = 3 }), 1, 0)
    end, "'mask' must be an image with one channel")
    assert.error_matches(function()
      gi.where(gi.new(2, 2), gi.new(3, 2), 0)
    end, "one size, got 2x2 and 3x2")
  end)
end)
