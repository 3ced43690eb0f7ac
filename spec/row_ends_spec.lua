-- The CPU takes rows in chunks, and chunks in vectors. These widths end just before, on and just after either.
local gi = require "gpuimg"
local pixels = require "spec.support.pixels"
local plain = require "spec.support.plain"
local trials = require "spec.support.trials"

local function at_each_width(seed, test)
  trials.run(seed, 3, 25, function(trial)
    trial.channels, trial.height = math.ceil(trial.number / 5), 1
    local long = trial.channels == 1 and 4099 or 1411
    for _, width in ipairs { 5, 8, 11, 15, 17, 31, 32, 33, 39, 40, 63, 65, 1025, long } do
      trial.width = width
      test(trial)
    end
  end, { "u8", "u16", "f32", "f64", "bit" })
end

describe("rows of any length", function()
  it("have their channels picked and joined", function()
    at_each_width(1, function(trial)
      local img, last = trial:plain(), trial.channels - 1
      trial:check(pixels, "extract", img, { last })
      trial:check(pixels, "extract", img, { last, 0, math.floor(last / 2) })
      trial:check(pixels, "merge", img, trial:plain(nil, 1))
    end)
  end)

  it("are compared", function()
    at_each_width(2, function(trial)
      trial:check(pixels, "lt", trial:plain(), trial:plain())
      trial:check(pixels, "ge", trial:plain(), 1)
      trial:check(pixels, "cast", trial:plain(), "bit")
    end)
  end)

  it("are chosen between, by noise and by stretches", function()
    at_each_width(3, function(trial)
      local img, other = trial:plain(), trial:plain()
      trial:check(pixels, "where", trial:plain("bit", 1), img, other)
      trial:check(pixels, "paste", img, other, trial.random:integer(-trial.width, trial.width), 0)
    end)
  end)

  it("are cast, alone and after arithmetic", function()
    at_each_width(4, function(trial)
      local a, b = trial:plain(), trial:plain()
      local type = trial.type == "u16" and "u16" or trial.type == "f32" and trial.random:pick { "u8", "u16" } or "u8"
      trial:check(pixels, "cast", a, trial.type == "f32" and type or "f32")
      plain.check(pixels.cast(pixels.subtract(a, b), type), (trial:given(a) - trial:given(b)):cast(type))
    end)
  end)

  it("run on into the next where there is no gap between them", function()
    trials.run(6, 3, 27, function(trial)
      trial.width, trial.height = 128, trial.number == 1 and 600 or 5
      local a, b = trial:plain(), trial:plain()
      plain.check(pixels.lt(a, b), a:image():lt(b:image()))
      plain.check(pixels.crop(pixels.maximum(a, b), 0, 1, 128, 3), a:image():maximum(b:image()):crop(0, 1, 128, 3))
    end)
  end)

  it("keep a constant apart from its constant border", function()
    for _, type in ipairs { "u8", "f32", "bit" } do
      local ones = plain.new(4100, 2, 1, type, function()
        return 1
      end)
      plain.check(pixels.crop(ones, -3, -1, 4105, 3, 0), gi.new(4100, 2, { type = type, fill = 1 }):pad(3, 1, 2, 0))
    end
  end)

  it("are reversed", function()
    at_each_width(5, function(trial)
      local img = trial:plain()
      local expected = plain.new(img.width, 1, img.channels, img.type, function(x, y, c)
        return img:at(img.width - 1 - x, y, c)
      end)
      plain.check(expected, trial:given(img):flip("x"))
    end)
  end)
end)
