local counts = require "spec.support.counts"
local filters = require "spec.support.filters"
local gi = require "gpuimg"
local new_random = require "spec.support.random"
local plain = require "spec.support.plain"
local trials = require "spec.support.trials"

local NAN = 0 / 0

local function check(img, given, size, border)
  local context = ("median(%d), %s"):format(size, border)
  plain.check(filters.median(img, size, border), given:median(size, { border = border }), context)
end

describe("median", function()
  it("equals the reference", function()
    trials.run(1, 18, 72, function(trial)
      trial.width = math.min(trial.width, math.ceil(70 / trial.channels))
      local img, size = trial:plain(), ({ 3, 5, 9, 3, 7, 11, 1 })[trial.number % 7 + 1]
      check(img, trial:given(img), size, filters.BORDERS[trial.number % #filters.BORDERS + 1])
    end)
  end)

  it("is right across tiles, and in windows larger than the image", function()
    local random = new_random(2)
    for _, case in ipairs {
      { 140, 35, 1, "u8", 3 },
      { 550, 2, 3, "u8", 3 },
      { 9, 37, 1, "u8", 5 },
      { 9, 19, 1, "f32", 7 },
      { 70, 19, 1, "u8", 9 },
      { 520, 2, 1, "u8", 9 },
      { 12, 11, 3, "i8", 13 },
      { 700, 1, 3, "f64", 3 },
      { 27, 27, 1, "u16", 9 },
      { 3, 70, 2, "i16", 19 },
      { 34, 3, 1, "f64", 11 },
      { 5, 3, 1, "u32", 31 },
      { 8, 6, 1, "f32", 37 },
      { 2, 36, 1, "u16", 33 },
      { 131, 21, 1, "u8", 15 },
      { 67, 12, 1, "u8", 17 },
      { 300, 5, 1, "bit", 3 },
      { 45, 9, 3, "bit", 7 },
      { 40, 17, 5, "bit", 15 },
      { 4, 5, 40, "bit", 5 },
      { 30, 9, 1, "bit", 17 },
      { 2, 2, 1, "u8", 255 },
      { 2, 2, 1, "u8", 257 },
    } do
      local img = random:plain(case[1], case[2], case[3], case[4], true)
      check(img, img:image(), case[5], "reflect")
    end
  end)

  it("skips NaN, and gives it only where there is nothing else", function()
    local random = new_random(3)
    local sparse = plain.new(30, 12, 1, "f32", function(x)
      return x < 15 and random:integer(1, 3) == 1 and random:integer(-3, 3) or NAN
    end)
    for _, size in ipairs { 3, 5, 7, 9 } do
      check(sparse, sparse:image(), size, "reflect")
    end
    assert.equal(1, gi.from_table({ { 2, NAN, 1 } }, { type = "f32" }):median(3, { border = NAN }):get(1, 0))
  end)

  it("skips NaN in a large window", function()
    local row = plain.new(80, 1, 1, "f32", function(x)
      return x < 30 and x % 3 == 0 and x * 7 % 11 or NAN
    end)
    check(row, row:image(), 33, "replicate")
  end)

  it("does not read past a crop", function()
    local part = gi.new(4, 4, { fill = 255 }):paste(gi.new(2, 2, { fill = 7 }), 1, 1):eval():crop(1, 1, 2, 2)
    assert.same({ { 7, 7 }, { 7, 7 } }, part:median(3):to_table())
    assert.same({ { 7, 7 }, { 7, 7 } }, part:median(9):to_table())
  end)

  it("is one kernel with the per-pixel work around it", function()
    local img = gi.noise(70, 20):eval()
    local fused = img:bxor(3):median(3):gt(img)
    assert.equal(
      1,
      counts.kernels(function()
        fused:eval()
      end)
    )
    assert.is_true(fused:equals(img:bxor(3):eval():median(3):eval():gt(img)))
  end)

  it("refuses an even size", function()
    assert.error_matches(function()
      gi.new(4, 4):median(4)
    end, "'size' must be an odd number from 1 to 1023, got 4")
  end)
end)
