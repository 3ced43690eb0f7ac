local counts = require "spec.support.counts"
local files = require "spec.support.files"
local gi = require "gpuimg"
local graphs = require "spec.support.graphs"
local plain = require "spec.support.plain"
local trials = require "spec.support.trials"

local scratch = files.scratch(before_each, after_each)

local function kernels_for(img)
  return counts.kernels(function()
    img:eval()
  end)
end

local function stored(channels, seed)
  return gi.noise(70, 40, { channels = channels, seed = seed }):eval()
end

describe("fusion", function()
  it("gives the samples of the unfused CPU on random graphs, with garbage in the pool", function()
    local chosen = os.getenv "GPUIMG_TEST_GRAPHS" or ("1,%d,1"):format(trials.count(20, 400))
    local first, last, variants = assert(load("return " .. chosen))()
    local code = ("require('spec.support.graphs').save(%s, %q)"):format(chosen, scratch())
    assert.same({ "", 0 }, { files.run(code, "--device cpu --threads 1", "GPUIMG_FUSE=0 GPUIMG_COMPILE_FOR=") })
    trials.dirty_pool()
    graphs.each(first, last, variants, function(img, name)
      local plan, bytes = img:explain(), files.read(scratch(name))
      if img:to_bytes() ~= bytes then -- As NaNs may, so look closer.
        local unfused = gi.from_bytes(bytes, img.width, img.height, { type = img.type, channels = img.channels })
        plain.check(plain.of(unfused), img, ("seed, variant and result %s\n%s"):format(name, plan))
      end
    end)
  end)

  it("is off under GPUIMG_FUSE=0", function()
    local code = "local img = gi.from_table{{1}}:bnot():bor(1) + 1; img:eval(); print(gi.stats().kernels)"
    assert.same({ "1\n", 0 }, { files.run(code, "--device cpu") })
    assert.same({ "3\n", 0 }, { files.run(code, "--device cpu", "GPUIMG_FUSE=0") })
  end)

  it("makes one kernel of the results that are evaluated together", function()
    local rgb = stored(3, 1)
    local function results()
      local r, g, b = rgb:split()
      local magnitude, angle = gi.cart_to_polar(rgb, rgb:shift(1, 0))
      local x, y, z = rgb:gt(99):split()
      return r, g, b, magnitude, angle, angle, x, y:bor(x), z, x:bnot(), z:bnot(), r:erode(3) + 1, g:erode(3) + 1, rgb
    end
    local expected, together = { results() }, { results() }
    local before = gi.stats().kernels
    gi.eval(unpack(together, 1, 3))
    assert.equal(1, gi.stats().kernels - before)
    assert.equal(#together, select("#", gi.eval(unpack(together))))
    before = gi.stats().kernels
    for _, img in ipairs(together) do
      img:eval()
    end
    assert.equal(before, gi.stats().kernels)
    for i, img in ipairs(together) do
      plain.check(plain.of(expected[i]), img, i)
    end
  end)

  it("makes one kernel of 64 per-pixel ops", function()
    local a, b = stored(3, 1), stored(1, 2)
    local img = a
    for i = 1, 8 do
      local shuffled = img:bxor(a):extract { 2, 0, 1 }
      img = gi.where(b:gt(20 * i), (shuffled * 0.5 + b):cast("u8"), img):maximum(i)
    end
    assert.equal(1, kernels_for(img))
  end)

  it("makes one kernel of 64 ops on as many images", function()
    local img = stored(1, 0)
    for seed = 1, 64 do
      img = img:bxor(stored(1, seed))
    end
    assert.equal(1, kernels_for(img))
  end)

  it("makes at most four kernels of the chain, and explains as many", function()
    local a, b, m = stored(3, 1), stored(3, 2), stored(1, 3)
    local chain = gi.where(a:extract(1):gt(128):band(m:ne(0)):open(5):close(15), a, b)
    local _, explained = chain:explain():gsub("\n", "")
    assert.equal(explained, kernels_for(chain))
    assert.is_true(explained <= 4)
  end)

  it("copies nothing for a crop or a paste", function()
    local a, b = stored(1, 1), stored(1, 2)
    assert.equal(1, kernels_for(a:paste(b:crop(1, 2, 30, 20):bnot(), 3, 4):crop(1, 1, 50, 30)))
  end)

  it("runs nothing until pixels are needed, and nothing twice", function()
    local a, img = stored(1, 1), nil
    assert.equal(
      0,
      counts.kernels(function()
        img = a:bnot():erode(3)
      end)
    )
    assert.is_true(kernels_for(img) > 0)
    assert.equal(0, kernels_for(img))
    assert.equal("", img:explain())
  end)

  it("plans the same whichever handles are alive", function()
    local a = stored(1, 1)
    local middle = a:bnot():erode(3)
    local img = middle:bxor(a):dilate(5)
    local plan = img:explain()
    middle:free()
    collectgarbage()
    assert.equal(plan, img:explain())
  end)

  it("does not let shared nodes multiply", function()
    local img = gi.from_table({ { 1, 3 } }, { type = "f64" })
    for _ = 1, 100 do
      img = img + img
    end
    assert.same({ { 2 ^ 100, 3 * 2 ^ 100 } }, img:to_table())
  end)
end)
