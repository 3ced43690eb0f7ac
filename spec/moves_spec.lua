local counts = require "spec.support.counts"
local gi = require "gpuimg"
local pixels = require "spec.support.pixels"
local plain = require "spec.support.plain"
local trials = require "spec.support.trials"

local BORDERS = { 1, "replicate", "reflect", "wrap" }

local function border_of(trial)
  return BORDERS[trial.number % #BORDERS + 1]
end

local function shifted(img, dx, dy, border)
  return pixels.crop(img, -dx, -dy, img.width, img.height, border)
end

describe("shift", function()
  it("equals its definition, however far it goes", function()
    trials.run(1, 18, 540, function(trial)
      local img, border = trial:plain(), border_of(trial)
      local given = trial:given(img)
      for _, reach in ipairs { 3, 40, 1e9 } do
        local dx, dy = trial.random:integer(-reach, reach), trial.random:integer(-reach, reach) % 7 - 3
        plain.check(shifted(img, dx, dy, border), given:shift(dx, dy, { border = border }), trial.number)
      end
    end)
  end)

  it("of a shift loses what went past the edge", function()
    trials.run(2, 8, 400, function(trial)
      local expected = trial:plain()
      local img = trial:given(expected)
      for _ = 1, 3 do
        local dx, dy = trial.random:integer(-20, 20), trial.random:integer(-2, 2)
        local border = trial.random:integer(0, 5) > 0 and border_of(trial) or trial.random:pick { 0, "wrap" }
        expected, img = shifted(expected, dx, dy, border), img:shift(dx, dy, { border = border })
      end
      plain.check(expected, img, trial.number)
    end)
  end)

  it("of a shift is one kernel", function()
    local img = gi.noise(40, 9):eval()
    for _, border in ipairs { 0, "replicate", "wrap" } do
      local twice = img:shift(3, 1, { border = border }):shift(-5, 1, { border = border })
      assert.equal(
        1,
        counts.kernels(function()
          twice:eval()
        end)
      )
    end
  end)
end)

describe("pad", function()
  it("equals its definition, also where the border is wider than the image", function()
    trials.run(3, 18, 540, function(trial)
      local img, border, random = trial:plain(), border_of(trial), trial.random
      local left, top, right, bottom = random:integer(0, 150), random:integer(0, 3), random:integer(0, 40), 2
      local expected = pixels.crop(img, -left, -top, left + img.width + right, top + img.height + bottom, border)
      plain.check(expected, trial:given(img):pad(left, top, right, bottom, { border = border }), trial.number)
    end)
  end)

  it("refuses a result that is too large", function()
    assert.error_matches(function()
      gi.new(2, 2):pad(2 ^ 30, 0, 0, 0)
    end, "pad: with its border the image would be 1073741826x2")
  end)
end)

describe("flip", function()
  it("equals its definition", function()
    trials.run(4, 18, 270, function(trial)
      trial.width = trial.width * trial.random:pick { 1, 5 }
      local img, axis = trial:plain(), trial.number % 4 == 0 and "y" or "x"
      local expected = plain.new(img.width, img.height, img.channels, img.type, function(x, y, c)
        return img:at(axis == "x" and img.width - 1 - x or x, axis == "y" and img.height - 1 - y or y, c)
      end)
      plain.check(expected, trial:given(img):flip(axis), trial.number)
    end)
  end)
end)
