local counts = require "spec.support.counts"
local gi = require "gpuimg"
local plain = require "spec.support.plain"
local reference = require "spec.support.hamming"
local seeded = require "spec.support.random"

local function kernels(img)
  return counts.kernels(function()
    img:eval()
  end)
end

describe("census", function()
  it("sets bits in raster order from bit 0", function()
    local img = gi.from_table { { 1, 9, 9 }, { 9, 5, 1 }, { 9, 9, 7 } }
    assert.equal(1 + 16, img:census({ width = 3, height = 3, symmetric = false }):get(1, 1))
    assert.equal(1, img:census({ width = 3, height = 3 }):get(1, 1))
  end)

  it("equals the reference for every type", function()
    local random = seeded(1)
    for _, type in ipairs(plain.TYPES) do
      local img = random:plain(random:integer(1, 80), random:integer(1, 20), 1, type)
      plain.check(reference.census(img, 9, 7, true, "replicate"), random:cropped(img):census(), type)
    end
  end)

  it("finds neither zero below the other, and NaN below nothing", function()
    local row = gi.from_table(
      { { -0.0, 1, 0, 1, 0 / 0, 1, math.huge, 1, math.huge, 1, 1e-44, 1, 2e-44 } },
      { type = "f32" }
    )
    local bits = row:census({ width = 3, height = 1 }):crop(1, 0, 11, 1)
    assert.same({ { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1 } }, bits:to_table())
  end)

  it("takes any odd window and every border", function()
    local random = seeded(2)
    for _, case in ipairs {
      { 9, 7, false, "reflect", 70, 19 },
      { 1, 3, true, "wrap", 1, 5 },
      { 5, 1, false, 128, 1100, 2 },
      { 31, 31, false, "replicate", 6, 3 },
    } do
      local width, height, symmetric, border = unpack(case)
      local img = random:plain(case[5], case[6], 1, "u8")
      local options = { width = width, height = height, symmetric = symmetric, border = border }
      plain.check(reference.census(img, width, height, symmetric, border), img:image():census(options))
    end
  end)

  it("refuses colour and windows without a centre or a neighbour", function()
    assert.error_matches(function()
      gi.new(4, 4, { channels = 3 }):census()
    end, "one channel")
    assert.error_matches(function()
      gi.new(4, 4):census { width = 4 }
    end, "'width' must be an odd number")
    assert.error_matches(function()
      gi.new(4, 4):census { width = 1, height = 1 }
    end, "no neighbours")
  end)
end)

describe("hamming", function()
  it("equals the reference for every type, narrow and wide", function()
    local random = seeded(3)
    for i, type in ipairs(plain.TYPES) do
      for _, channels in ipairs { i % 4 + 1, ({ 9, 32, 100, 1023 })[i % 4 + 1] } do
        local a, b = random:plain(7, 3, channels, type, true), random:plain(7, 3, channels, type, true)
        local expected = plain.new(7, 3, 1, "u16", function(x, y)
          return reference.distance(a, x, b, x, y)
        end)
        plain.check(expected, a:image():hamming(b:image()))
      end
    end
  end)

  it("takes a number, and is one kernel", function()
    local narrow, wide = gi.noise(9, 9, { channels = 2 }):eval(), gi.new(9, 9, { channels = 32, fill = 7 }):eval()
    assert.equal(1, kernels(narrow:hamming(narrow:bnot()):gt(3)))
    assert.equal(1, kernels(wide:hamming(1)))
    assert.equal(64, gi.hamming(1, wide):get(8, 8))
  end)

  it("refuses a count that u16 cannot hold", function()
    assert.error_matches(function()
      gi.new(1, 1, { channels = 1024, type = "f64" }):hamming(0)
    end, "at most 65535 bits")
  end)
end)

describe("hamming_cost", function()
  it("equals the reference", function()
    local random = seeded(4)
    for _, case in ipairs {
      -- type, channels, width, disparities, min_disparity
      { "u32", 1, 300, 128, 0 },
      { "u32", 1, 9, 1024, -500 },
      { "u32", 1, 33, 100, -4 },
      { "u32", 1, 150, 127, 0 },
      { "u32", 4, 18, 1023, -500 },
      { "u32", 1, 1, 1, 0 },
      { "u32", 2, 40, 24, 3 },
      { "i32", 7, 13, 16, 2 ^ 40 },
      { "u8", 31, 21, 7, -2 ^ 40 },
      { "u8", 3, 1030, 6, 0 },
      { "bit", 255, 11, 5, -1 },
      { "bit", 1, 1100, 16, 0 },
      { "i16", 1, 19, 16, 1 },
      { "f64", 3, 10, 8, 0 },
    } do
      local type, channels, width, disparities, lowest = unpack(case)
      local left, right = random:plain(width, 2, channels, type, true), random:plain(width, 2, channels, type, true)
      local cost = left:image():hamming_cost(right:image(), { disparities = disparities, min_disparity = lowest })
      plain.check(reference.cost(left, right, disparities, lowest), cost, table.concat(case, " "))
    end
  end)

  it("refuses long signatures and unlike images", function()
    local long = gi.new(4, 4, { type = "u32", channels = 8 })
    assert.error_matches(function()
      long:hamming_cost(long)
    end, "at most 255 bits, got 256")
    assert.error_matches(function()
      gi.new(4, 4):hamming_cost(gi.new(4, 4, { type = "u16" }))
    end, "one type")
    assert.error_matches(function()
      gi.new(4, 4):hamming_cost(gi.new(5, 4))
    end, "one size")
  end)
end)

describe("argmin and argmax", function()
  it("equal the reference for every type, narrow and wide", function()
    local random = seeded(5)
    for i, type in ipairs(plain.TYPES) do
      for _, channels in ipairs { i % 8 + 1, ({ 9, 128, 100, 1024, 33 })[i % 5 + 1] } do
        local img = random:plain(11, 3, channels, type)
        plain.check(reference.best_index(img, 1), img:image():argmin(), "argmin " .. type)
        plain.check(reference.best_index(img, -1), img:image():argmax(), "argmax " .. type)
      end
    end
  end)

  it("skip NaN, and order -0 below +0", function()
    local nan = 0 / 0
    for _, channels in ipairs { 8, 100 } do
      local starts = { { nan, 0, -1 / math.huge, 0 }, { nan, -1 / math.huge, 0 }, {}, { nan, math.huge } }
      local img = plain.new(4, 1, channels, "f32", function(x, _, c)
        return starts[x + 1][c + 1] or nan
      end)
      assert.same({ { 2, 1, 0, 1 } }, img:image():argmin():to_table())
      assert.same({ { 1, 2, 0, 1 } }, img:image():argmax():to_table())
    end
  end)

  it("fuse with per-pixel work", function()
    local narrow, wide = gi.noise(9, 9, { channels = 3 }):eval(), gi.noise(9, 9, { channels = 40 }):eval()
    assert.equal(1, kernels(narrow:bnot():argmin():eq(1)))
    assert.equal(1, kernels(wide:bnot():argmin()))
    assert.is_true(wide:bnot():argmin():equals(wide:argmax()))
  end)
end)
