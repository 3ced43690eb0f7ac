local gi = require "gpuimg"
local pixels = require "spec.support.pixels"
local plain = require "spec.support.plain"
local trials = require "spec.support.trials"

describe("extract and split", function()
  it("equal the reference, narrow and wide", function()
    trials.run(1, 10, 360, function(trial)
      local chosen = {}
      for i = 1, trial.random:pick { 1, 1, 2, 3, 4, 11 } do
        chosen[i] = trial.random:integer(0, trial.channels - 1)
      end
      trial:check(pixels, "extract", trial:plain(), chosen)
    end)
  end)

  it("know the channels' names, also in grey images", function()
    local rgba, grey_alpha = gi.from_table { { { 1, 2, 3, 4 } } }, gi.from_table { { { 5, 6 } } }
    assert.same({ 4, 3, 2, 1 }, rgba:extract({ "a", "b", "g", "r" }):get(0, 0))
    assert.same({ 5, 5, 5, 6 }, grey_alpha:extract({ "r", "g", "b", "a" }):get(0, 0))
    assert.equal(7, gi.from_table({ { 7 } }):extract("b"):get(0, 0))
  end)

  it("refuse a channel that is not there", function()
    for _, channel in ipairs { 3, -1, "a", { 0, 3 } } do
      assert.error_matches(function()
        gi.new(1, 1, { channels = 3 }):extract(channel)
      end, "there is no channel .*: the image has 3")
    end
  end)

  it("give one value a channel, which merge puts together again", function()
    for _, channels in ipairs { 1, 3, 1024 } do
      local img = gi.noise(5, 2, { channels = channels })
      assert.equal(channels, select("#", img:split()))
      assert.is_true(img:to_bytes() == gi.merge(img:split()):to_bytes())
    end
  end)
end)

describe("merge", function()
  it("equals the reference, narrow and wide", function()
    trials.run(2, 10, 360, function(trial)
      local parts = { trial:plain() }
      for _ = 1, trial.random:integer(0, 3) do
        local type = trial.type:find("^u") and trial.random:pick { "bit", trial.type } or trial.type
        table.insert(parts, trial.random:integer(1, #parts + 1), trial:plain(type, trial.random:pick { 1, 1, 2, 3 }))
      end
      trial:check(pixels, "merge", unpack(parts))
    end)
  end)

  it("makes alpha of a mask, and a channel of a number", function()
    local grey = gi.from_table({ { 1, 900 } }, { type = "u16" })
    assert.same({ { { 1, 7, 0 }, { 900, 7, 65535 } } }, gi.merge(grey, 7, grey:gt(1)):to_table())
  end)

  it("refuses what does not go together", function()
    local img = gi.new(2, 2)
    for message, other in pairs {
      ["one type, got u8 and u16"] = img:cast("u16"),
      ["one size, got 2x2 and 2x3"] = gi.new(2, 3),
      ["at most 1024 channels, and these make 1025"] = gi.new(2, 2, { channels = 1024 }),
    } do
      assert.error_matches(function()
        gi.merge(img, other)
      end, message)
    end
    assert.error_matches(function()
      gi.merge(img:cast("f32"), img:gt(0))
    end, "bit merges only with unsigned integers")
  end)
end)

describe("a wide image", function()
  it("takes a number for each of its 1024 channels", function()
    local offsets = {}
    for c = 1, 1024 do
      offsets[c] = c
    end
    local img = plain.of(gi.noise(3, 2, { channels = 1024 }))
    plain.check(pixels.add(img, offsets), img:image() + offsets)
  end)
end)
