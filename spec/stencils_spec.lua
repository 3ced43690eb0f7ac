-- Users' own kernels: expressions of shifts.
local counts = require "spec.support.counts"
local files = require "spec.support.files"
local gi = require "gpuimg"
local plain = require "spec.support.plain"
local seeded = require "spec.support.random"
local trials = require "spec.support.trials"

local BORDERS = { 1, "replicate", "reflect", "wrap" }

local function square(radius, with_centre)
  local taps = {}
  for dy = -radius, radius do
    for dx = -radius, radius do
      taps[#taps + 1] = (with_centre or dx ~= 0 or dy ~= 0) and { dx, dy } or nil
    end
  end
  return taps
end

-- Combines tap(dx, dy, i) over the taps, for images and numbers alike.
local function fold(taps, tap, combine)
  local result = tap(taps[1][1], taps[1][2], 1)
  for i = 2, #taps do
    result = combine(result, tap(taps[i][1], taps[i][2], i), i)
  end
  return result
end

local function add(a, b)
  return a + b
end

local function greater(a, b)
  return type(a) == "number" and math.max(a, b) or a:maximum(b)
end

local function image_of(img, taps, border, combine)
  return fold(taps, function(dx, dy)
    return img:shift(dx, dy, { border = border })
  end, combine)
end

local function number_at(img, x, y, c, taps, border, combine)
  return fold(taps, function(dx, dy)
    return img:at(x - dx, y - dy, c, border)
  end, combine)
end

local function in_one_kernel(img)
  assert.equal(
    1,
    counts.kernels(function()
      img:eval()
    end)
  )
  return img
end

local function life(cells, border, survival)
  local neighbours = image_of(cells, square(1), border, add)
  return neighbours:eq(3):bor(neighbours:eq(survival):band(cells:ne(0)))
end

describe("a stencil", function()
  it("equals its definition for every type, border and set of taps", function()
    trials.run(1, 18, 360, function(trial)
      local random, taps = trial.random, { { 0, 0 } }
      for i = 2, random:integer(3, 7) do
        taps[i] = { random:integer(-3, 3) * random:pick { 1, 1, 7 }, random:integer(-1, 0) }
      end
      local img, border = trial:plain(nil, nil, true), BORDERS[trial.number % #BORDERS + 1]
      local expected = plain.new(img.width, img.height, img.channels, img.type, function(x, y, c)
        return number_at(img, x, y, c, taps, border, greater)
      end)
      plain.check(expected, image_of(trial:given(img), taps, border, greater), trial.number)
    end)
  end)

  it("keeps the borders and crops of its taps apart", function()
    local whole = seeded(2):plain(70, 4, 1, "u8")
    local img = whole:image()
    local part = img:crop(2, 0, 66, 4)
    local actual = part:shift(1, 0) + part:shift(2, 0, { border = 9 }) + part:shift(-1, 0, { border = "wrap" })
    local expected = plain.new(66, 4, 1, "f32", function(x, y)
      local near = (x >= 1 and whole:at(x + 1, y) or 0) + (x >= 2 and whole:at(x, y) or 9)
      return near + whole:at((x + 1) % 66 + 2, y) + whole:at(x, y) + whole:at(x + 3, y)
    end)
    plain.check(expected, actual + img:crop(0, 0, 66, 4) + img:crop(3, 0, 66, 4))
  end)

  it("of 5x5 weights is one kernel, also on per-pixel work", function()
    local photo, taps = seeded(3):plain(83, 11, 3, "u8"), square(2, true)
    local grey = plain.of(photo:image():gray())
    local function weighted(sum, tap, i)
      return sum + tap * (i - 9)
    end
    for _, border in ipairs { 0, "reflect" } do
      local expected = plain.new(83, 11, 1, "f32", function(x, y)
        return number_at(grey, x, y, 0, taps, border, weighted)
      end)
      plain.check(expected, in_one_kernel(image_of(grey:image(), taps, border, weighted)), border, 0)
      plain.check(expected, in_one_kernel(image_of(photo:image():gray(), taps, border, weighted)), border, 0)
    end
  end)

  it("rounds each product and each sum, whatever the weights", function()
    local img, taps = seeded(4):plain(50, 4, 1, "u8"), square(1, true)
    for _, weight in ipairs { 0.1, 3 / 16, 65535 / 1024, 131071 / 1024 } do
      weight = plain.cast(weight, "f32")
      local expected = plain.new(50, 4, 1, "f32", function(x, y)
        return number_at(img, x, y, 0, taps, 0, function(sum, tap, i)
          return plain.cast(sum + (-1) ^ i * plain.cast(tap * weight, "f32"), "f32")
        end)
      end)
      plain.check(
        expected,
        image_of(img:image(), taps, 0, function(sum, tap, i)
          return i % 2 == 0 and sum + tap * weight or sum - tap * weight
        end),
        weight
      )
    end
  end)

  it("makes a step of Life one kernel, on bits and on bytes", function()
    for i, border in ipairs(BORDERS) do
      local cells = seeded(i):plain(301, 9, 1, "bit")
      local expected = plain.new(301, 9, 1, "bit", function(x, y)
        local neighbours = number_at(cells, x, y, 0, square(1), border, add)
        return (neighbours == 3 or neighbours == 2 and cells:at(x, y) == 1) and 1 or 0
      end)
      plain.check(expected, in_one_kernel(life(cells:image(), border, 2)), border)
      plain.check(expected, in_one_kernel(life(cells:image():cast("u8"):eval(), border, 2)), border)
    end
  end)

  it("compiles nothing for a new rule, or for a new distance between two shifts", function()
    local cells, img = gi.noise(64, 8, { type = "bit" }):eval(), gi.noise(64, 8):eval()
    local function run(number)
      life(cells, "wrap", number):eval()
      img:absdiff(img:shift(number, 0)):eval()
    end
    run(2)
    assert.equal(
      0,
      counts.compiles(function()
        run(5)
      end)
    )
  end)
end)

describe("arithmetic on bits", function()
  it("equals the same on bytes", function()
    local function minus_every_third(sum, tap, i)
      return i % 3 == 0 and sum - tap or sum + tap
    end
    local RULES = {
      function(a)
        return (image_of(a, square(2, true), "wrap", add) / 25):gt(0.5)
      end,
      function(a, b)
        return (image_of(a, square(1), 0, minus_every_third) - (b - a) - 1.5):abs():lt(1)
      end,
      function(a, b)
        local count = (a + b + a:shift(1, 0)):cast("f64") + b:shift(0, 1)
        return gi.where(b, count:in_range(2, 3), (count * count):eq(9)):cast("bit")
      end,
      function(a, b)
        return (a:lt(b) + a:eq(0) + (a + b):ge(2)):cast("u8"):bits(1)
      end,
      function(a, b)
        return a:minimum(b:shift(1, 0)):absdiff(b:maximum(a:shift(0, 1))):ge(b)
      end,
      function(a, b)
        return (a * 2 + b):eq(2):bor((a - a):ne(0))
      end,
      function(a, b)
        return (image_of(a:bxor(b), square(1), 1, add)):lt(4)
      end,
      function(a)
        return image_of(a, square(4), "replicate", add):gt(40)
      end,
      function(a, b)
        return (image_of(a, square(1, true), "wrap", add) * 2 + b):in_range(5, 7):bxor((a * 0.3 + b * 0.6):gt(0.4))
      end,
    }
    local a, b = gi.noise(333, 12, { type = "bit" }):eval(), gi.noise(333, 12, { type = "bit", seed = 1 }):eval()
    for i, rule in ipairs(RULES) do
      plain.check(plain.of(rule(a:cast("u8"):eval(), b:cast("u8"):eval())), rule(a, b), i)
    end
  end)

  it("equals the same on bytes where channels mix", function()
    for _, channels in ipairs { 2, 3, 4, 7 } do
      local function rule(a, m)
        local pasted = a:paste(a:shift(-1, 0), 37, 1):band(a:bor(m):shift(2, 0, { border = 1 }))
        local weighed = (a:extract(0) * 2 + a:extract(channels - 1) + m):ge(2)
        return gi.merge(m:where(pasted, a:flip("x")):cast("bit"), a:cast("bit"):any():bxor(weighed))
      end
      local a = gi.noise(333, 5, { type = "bit", channels = channels }):eval()
      local m = gi.noise(333, 5, { type = "bit", seed = 1 }):eval()
      plain.check(plain.of(rule(a:cast("u8"):eval(), m:cast("u8"):eval())), rule(a, m), channels)
    end
  end)
end)

describe("scripts/life.lua", function()
  local scratch = files.scratch(before_each, after_each)

  it("carries a glider round the torus", function()
    local start = gi.new(9, 7):paste(gi.from_table { { 0, 255, 0 }, { 0, 0, 255 }, { 255, 255, 255 } }, 5, 3)
    start:save(scratch("start.png"))
    local words = ("scripts/life.lua %s 12 %s"):format(
      files.quote(scratch("end.png")),
      files.quote(scratch("start.png"))
    )
    assert.same({ "5 cells live after 12 generations\n", 0 }, { files.shell(files.program() .. " " .. words) })
    assert.is_true(gi.load(scratch("end.png")):equals(start:shift(3, 3, { border = "wrap" })))
  end)
end)
