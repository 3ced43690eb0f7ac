local gi = require "gpuimg"
local pixel = require "gpuimg.pixel"
local pixels = require "spec.support.pixels"
local plain = require "spec.support.plain"
local trials = require "spec.support.trials"

describe("crop", function()
  it("equals the reference", function()
    trials.run(1, 9, 180, function(trial)
      local random = trial.random
      local x, y = random:integer(0, trial.width - 1), random:integer(0, trial.height - 1)
      local width, height = random:integer(1, trial.width - x), random:integer(1, trial.height - y)
      trial:check(pixels, "crop", trial:plain(), x, y, width, height)
    end)
  end)

  it("outlives its parent", function()
    local parent = gi.from_table { { 1, 2, 3 }, { 4, 5, 6 } }
    local part = parent:crop(1, 1, 2, 1)
    parent:free()
    collectgarbage()
    trials.dirty_pool()
    assert.same({ { 5, 6 } }, part:to_table())
  end)

  it("must lie inside", function()
    for _, box in ipairs { { -1, 0, 2, 2 }, { 0, -1, 2, 2 }, { 3, 0, 2, 2 }, { 0, 2, 2, 2 }, { 2 ^ 32, 0, 1, 1 } } do
      assert.error_matches(function()
        gi.new(4, 3):crop(unpack(box))
      end, "must lie inside the 4x3 image")
    end
  end)
end)

describe("a view past the edge", function()
  it("equals the reference for every border, however far out", function()
    trials.run(2, 12, 540, function(trial)
      local random, img = trial.random, trial:plain()
      local border = ({ "replicate", "reflect", "wrap", random:sample(trial.type) })[trial.number % 4 + 1]
      local reach = random:pick { 2, 9, 300, 2 ^ 40 }
      local left, top = random:integer(-reach, reach), random:integer(-reach, reach)
      local width, height = trial.width + random:integer(0, 40), trial.height + random:integer(0, 4)
      local view = pixel.view(trial:given(img), left, top, width, height, border)
      plain.check(pixels.crop(img, left, top, width, height, border), view, "trial " .. trial.number)
    end)
  end)
end)

describe("paste", function()
  it("equals the reference, clipped and masked", function()
    trials.run(3, 9, 360, function(trial)
      local random = trial.random
      local width, height = random:integer(1, trial.width + 4), random:integer(1, 6)
      local source = random:plain(width, height, random:pick { 1, trial.channels }, trial.type)
      local mask = random:plain(width, height, 1, random:pick { "bit", "u8", "f32" })
      local x, y = random:integer(-width, trial.width), random:integer(-height, trial.height)
      trial:check(pixels, "paste", trial:plain(), source, x, y, trial.number % 2 == 0 and { mask = mask } or nil)
    end)
  end)

  it("leaves both images as they were", function()
    local under, over = gi.from_table { { 1, 2, 3 } }, gi.from_table { { 8, 9 } }
    assert.same({ { 1, 2, 8 } }, under:paste(over, 2, 0):to_table())
    assert.same({ { { 1, 2, 3 } }, { { 8, 9 } } }, { under:to_table(), over:to_table() })
  end)

  it("refuses another type, and a mask of another size", function()
    assert.error_matches(function()
      gi.new(4, 4):paste(gi.new(2, 2, { type = "u16" }), 0, 0)
    end, "the destination's type, u8, got u16")
    assert.error_matches(function()
      gi.new(4, 4):paste(gi.new(2, 2), 0, 0, { mask = gi.new(4, 4) })
    end, "the mask and the source must have one size")
  end)
end)
