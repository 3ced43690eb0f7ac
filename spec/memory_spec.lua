local files = require "spec.support.files"
local gi = require "gpuimg"

local function succeeds(code, options)
  assert.same({ "", 0 }, { files.run(code, options) })
end

describe("image memory", function()
  it("is counted, and given back by free and by the collector", function()
    collectgarbage()
    local before, pixels = gi.stats().bytes, ("x"):rep(2 ^ 20)
    local images = { gi.from_bytes(pixels, 1024, 1024), gi.from_bytes(pixels, 1024, 1024) }
    local both = gi.stats().bytes
    assert.is_true(both >= before + 2 ^ 21 and gi.stats().peak_bytes >= both)
    table.remove(images):free()
    assert.is_true(gi.stats().bytes <= both - 2 ^ 20)
    table.remove(images)
    collectgarbage()
    assert.equal(before, gi.stats().bytes)
  end)

  it("holds 1,000 dropped images of 1 MiB under a limit of 16 MiB", function()
    succeeds(
      [[for i = 1, 1000 do gi.new(1024, 1024, {fill = i}):eval() end
      assert(gi.stats().peak_bytes <= 2 ^ 24)]],
      "--memory-limit 16M"
    )
  end)

  it("is collected without a limit, even if the script stops the collector", function()
    succeeds([[collectgarbage "stop"
      for i = 1, 1000 do gi.new(1024, 1024, {fill = i}):eval() end
      assert(gi.stats().peak_bytes < 2 ^ 28, gi.stats().peak_bytes)]])
  end)

  it("makes room for a large image from small ones that were dropped", function()
    succeeds(
      [[for i = 1, 15 do gi.new(1024, 1024):eval() end
      assert(gi.new(1024, 15 * 1024, {fill = 7}):get(0, 15000) == 7)]],
      "--memory-limit 16M"
    )
  end)

  it("runs out with an error that the script survives, and that leaks nothing", function()
    succeeds(
      [[local held, done, message = {}, true
      while done do
        done, message = pcall(function() held[#held + 1] = gi.new(1024, 1024, {fill = #held}):eval() end)
      end
      assert(#held == 16 and message:find("^%(command line%):3: eval: out of memory.*a limit of 16 MiB"), message)
      table.remove(held)
      local wanted = held[2]:erode(3):bor(held[5]):dilate(gi.se.rect(3, 5)):erode(3)
      assert(not pcall(wanted.eval, wanted) and gi.stats().bytes == 15 * 2 ^ 20)
      held = nil
      assert(wanted:get(9, 9) == 5)
      wanted = nil
      collectgarbage()
      assert(gi.stats().bytes == 0)]],
      "--memory-limit 16M"
    )
  end)

  it("refuses an image that no machine could hold", function()
    assert.error_matches(function()
      gi.new(2 ^ 30, 2 ^ 30, { type = "f64" }):eval()
    end, "eval: out of memory")
    assert.equal(3, gi.from_table({ { 3 } }):get(0, 0))
  end)

  it("stays flat in an endless lazy loop, which compiles nothing new", function()
    succeeds(
      [[local pixels = ("\100"):rep(2 ^ 16)
      local function after(frames, background)
        for _ = 1, frames do background = background * 0.95 + gi.from_bytes(pixels, 256, 256) * 0.05 end
        return background, gi.stats().compiles
      end
      local background, compiles = after(300, gi.new(256, 256, {type = "f32"}))
      local later, later_compiles = after(3000, background)
      assert(later_compiles == compiles)
      assert(math.abs(later:get(0, 0) - 100) < 0.01)]],
      "--memory-limit 4M"
    )
  end)

  it("stays flat for 100,000 rounds on the same frame", function()
    succeeds([[local frame, background = gi.new(8, 2, {fill = 100}):eval(), gi.new(8, 2, {type = "f32"})
      local early
      for round = 1, 100000 do
        background = background * 0.95 + frame * 0.05
        early = round == 1000 and gi.stats() or early
      end
      assert(gi.stats().compiles == early.compiles)
      assert(gi.stats().peak_bytes < 2 ^ 18 and collectgarbage "count" < 2 ^ 13, gi.stats().peak_bytes)
      assert(math.abs(background:get(0, 0) - 100) < 0.01)]])
  end)

  it("bounds the pending work of a loop that never looks at its image", function()
    local img = gi.from_table({ { 0 } }, { type = "f32" })
    for _ = 1, 100000 do
      img = img + 1
    end
    assert.is_true(#img:explain() < 10000)
    assert.equal(100000, img:get(0, 0))
  end)

  it("gives temporaries back at their last use", function()
    succeeds([[local img = gi.noise(1024, 1024):eval()
      for _ = 1, 20 do img = img:erode(3):bnot() end
      img:eval()
      assert(gi.stats().kernels > 20 and gi.stats().peak_bytes <= 2 ^ 22, gi.stats().peak_bytes)]])
  end)
end)

describe("a long row of kernels with no wait between", function()
  it("runs in order, each with its own numbers", function()
    local img, total = gi.new(33, 5, { type = "f32" }), 0
    for i = 1, 500 do
      img, total = (img * (i % 2 == 0 and -1 or 1) + i):eval(), total * (i % 2 == 0 and -1 or 1) + i
      if i % 170 == 0 then
        assert.equal(total, img:get(32, 4))
      end
    end
    assert.same({ total, total }, { img:min(), img:max() })
  end)
end)
