local gi = require "gpuimg"
local pixels = require "spec.support.pixels"
local plain = require "spec.support.plain"
local trials = require "spec.support.trials"

local INTEGERS = { unpack(plain.TYPES, 1, 7) }

-- Floats are finite here, as a NaN's bits do not pass through Lua.
local function operand(trial)
  local random, type = trial.random, trial.type
  local choice = random:integer(1, 4)
  if choice > 1 then
    return trial:plain(choice == 2 and "bit" or type, random:pick { 1, trial.channels }, true)
  end
  return trial:numbers(function()
    local span = 2 ^ pixels.BITS[type]
    return plain.is_float(type) and random:sample(type, true) or random:integer(-span / 2, span - 1)
  end)
end

local function masking(trial)
  local mask = trial:plain(trial.random:pick { "bit", "u8", "f32" }, 1)
  return { mask = mask, base = trial.number % 4 > 0 and operand(trial) or nil }
end

describe("band, bor, bxor and bnot", function()
  it("equal the reference for every type and operand", function()
    trials.run(1, 9, 270, function(trial)
      local a, b = trial:plain(nil, nil, true), operand(trial)
      if trial.random:integer(0, 1) == 0 then
        a, b = b, a
      end
      trial:check(pixels, trial.random:pick { "band", "bor", "bxor" }, a, b)
    end)
    trials.run(2, 3, 45, function(trial)
      trial:check(pixels, "bnot", trial:plain(nil, nil, true))
    end)
  end)

  it("equal the reference under a mask", function()
    trials.run(3, 9, 180, function(trial)
      local name = trial.random:pick { "band", "bor", "bxor" }
      trial:check(pixels, name, trial:plain(nil, nil, true), operand(trial), masking(trial))
    end)
    trials.run(4, 2, 45, function(trial)
      trial:check(pixels, "bnot", trial:plain(nil, nil, true), masking(trial))
    end)
  end)

  it("keep the bits of a NaN", function()
    local bytes = "\1\0\128\127\255\255\255\255\35\1\192\127"
    local img = gi.from_bytes(bytes, 3, 1, { type = "f32" })
    assert.equal(bytes, img:bnot():eval():bnot():to_bytes())
  end)

  it("write the base outside the mask, whatever the memory held", function()
    local img, mask = gi.from_table { { 5, 6, 7 } }, gi.from_table { { 1, 0, 2 } }
    trials.dirty_pool()
    assert.same({ { 5, 0, 7 } }, img:bor(0, { mask = mask }):to_table())
    assert.same({ { 5, 9, 7 } }, img:bor(0, { mask = mask, base = 9 }):to_table())
  end)

  it("mask colour by the pixel", function()
    local colour = gi.from_table { { { 1, 2, 3 }, { 4, 5, 6 } } }
    local result = colour:band(0xFE, { mask = gi.from_table { { 0, 9 } } })
    assert.same({ { { 0, 0, 0 }, { 4, 4, 6 } } }, result:to_table())
  end)

  it("work on an unaligned crop", function()
    assert.same({ { 254, 253, 252, 251 } }, gi.from_table({ { 0, 1, 2, 3, 4 } }):crop(1, 0, 4, 1):bnot():to_table())
  end)

  it("work on more rows, and on longer ones, than a grid has blocks", function()
    local count = 1048577
    for _, size in ipairs { { 1, count }, { count, 1 } } do
      assert.is_true(gi.new(size[1], size[2]):eval():bnot():to_bytes() == ("\255"):rep(count))
    end
  end)

  it("refuse two types, and numbers that do not fit", function()
    local img = gi.new(2, 2)
    assert.error_matches(function()
      img:band(img:cast("i8"))
    end, "one type, or be bit; got u8 and i8")
    for _, number in ipairs { 256, -129, 0.5, 0 / 0, math.huge } do
      assert.error_matches(function()
        img:bor(number)
      end, "must fit u8: a whole one from %-128 to 255")
    end
    assert.error_matches(function()
      img:bnot { mask = gi.new(2, 3) }
    end, "the mask and the image must have one size, got 2x3 and 2x2")
  end)
end)

describe("shifts, popcount and bits", function()
  it("shift as the reference does, also by more than the width", function()
    trials.run(5, 7, 280, function(trial)
      local function count()
        return trial.random:pick { 0, 1, 3, 7, 8, 15, 16, 31, 32, 33, 256, 2 ^ 32 }
      end
      local counts = plain.new(trial.width, trial.height, 1, trial.random:pick(INTEGERS), function()
        return count() - 1
      end)
      local n = trial.number % 3 == 0 and counts or trial:numbers(count)
      trial:check(pixels, trial.random:pick { "lshift", "rshift" }, trial:plain(), n)
    end, INTEGERS)
  end)

  it("count and pick bits as the reference does", function()
    trials.run(6, 4, 70, function(trial)
      trial:check(pixels, "popcount", trial:plain())
    end, INTEGERS)
    trials.run(9, 4, 140, function(trial)
      local width = pixels.BITS[trial.type]
      local count = trial.random:pick { 1, width, trial.random:integer(1, width) }
      trial:check(pixels, "bits", trial:plain(), trial.random:integer(0, width - count), count)
    end, INTEGERS)
  end)

  it("refuse floats, and bits that the type lacks", function()
    assert.error_matches(function()
      gi.new(2, 2, { type = "f32" }):popcount()
    end, "must be an image of integers")
    assert.error_matches(function()
      gi.new(2, 2):bits(7, 2)
    end, "bits 7 to 8 were asked for, and u8 has bits 0 to 7")
  end)
end)
