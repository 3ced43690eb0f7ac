local gi = require "gpuimg"
local pixels = require "spec.support.pixels"
local plain = require "spec.support.plain"
local trials = require "spec.support.trials"

local NAN, INF, MINUS_ZERO = 0 / 0, math.huge, -1 / math.huge
local NUMBERS = { 0, 1, -1, 2, 0.1, -2.5, 200, 300, -200, 70000, 2 ^ 24 + 1, 2 ^ 32, NAN, INF }

local function row(type, ...)
  return gi.from_table({ { ... } }, { type = type })
end

local function samples(img)
  return img:to_table()[1]
end

-- An image and any other operand, on either side.
local function operands(trial)
  local a = trial:plain()
  local b = trial:operand(trial.random:pick(plain.TYPES), function()
    return trial.random:pick(NUMBERS)
  end)
  if trial.random:integer(0, 1) == 0 then
    return a, b
  end
  return b, a
end

describe("arithmetic", function()
  it("equals the reference for every mix of types and operands", function()
    trials.run(1, 12, 720, function(trial)
      local names = { "add", "subtract", "multiply", "divide", "mod" }
      trial:check(pixels, names[trial.number % #names + 1], operands(trial))
    end)
    trials.run(2, 2, 18, function(trial)
      trial:check(pixels, "negate", trial:plain())
    end)
  end)

  it("raises to a power as C does, to four units in the last place", function()
    trials.run(3, 3, 90, function(trial)
      local base, exponent = trial:plain(), trial.random:pick { 0, 1, 2, 3, -1, 0.5, -1.7, NAN, INF }
      local expected, got = pixels.pow(base, exponent), plain.of(trial:given(base) ^ exponent)
      assert.equal(expected.type, got.type)
      for i, want in ipairs(expected) do
        local slack = math.abs(want) < INF and math.abs(want) * 2 ^ (got.type == "f32" and -21 or -50) or 0
        local close = want == got[i] or math.abs(want - got[i]) <= slack or want ~= want and got[i] ~= got[i]
        assert(close, ("%s ^ %s: expected %.17g, got %.17g"):format(base[i], exponent, want, got[i]))
      end
    end)
  end)

  it("is written with Lua's operators, and never wraps or clips", function()
    local img = row("u8", 200, 3)
    assert.same({ { 400, 6 }, { -100, 97 }, { 600, 9 }, { 50, 0.75 }, { -3, -4 }, { 40000, 9 }, { -200, -3 } }, {
      samples(img + img),
      samples(100 - img),
      samples(3 * img),
      samples(img / 4),
      samples(img % -7),
      samples(img ^ 2),
      samples(-img),
    })
    assert.same({ 2 ^ 32 }, samples(row("u32", 2 ^ 32 - 1) + 1))
  end)

  it("takes an exact remainder of a large number", function()
    assert.same({ 2, 1 }, samples(row("f32", 2 ^ 101, -2 ^ 101) % 3))
  end)
end)

describe("minimum, maximum and absdiff", function()
  it("equal the reference for every mix of types and operands", function()
    trials.run(4, 15, 900, function(trial)
      trial:check(pixels, trial.random:pick { "minimum", "maximum", "absdiff" }, operands(trial))
    end)
  end)

  it("take the smallest type that holds both", function()
    for _, case in ipairs {
      { "bit", 1, "bit" },
      { "bit", -1, "i8" },
      { "u8", 256, "u16" },
      { "u8", "i8", "i16" },
      { "u16", "i8", "i32" },
      { "u32", "i8", "f64" },
      { "u16", 0.1, "f32" },
      { "i16", "f32", "f32" },
      { "i32", "f32", "f64" },
      { "f64", 0.1, "f64" },
      { "f32", 1e300, "f64" },
    } do
      local other = tonumber(case[2]) or row(case[2], 0)
      assert.equal(case[3], row(case[1], 0):minimum(other).type, case[1] .. " and " .. case[2])
    end
    assert.equal("u8", row("i8", 0):absdiff(row("i8", 0)).type)
  end)

  it("carry NaN from either side, and order -0 below +0", function()
    local a, b = row("f32", NAN, 1, 0, MINUS_ZERO), row("f32", 1, NAN, MINUS_ZERO, 0)
    plain.check(plain.of(row("f32", NAN, NAN, MINUS_ZERO, MINUS_ZERO)), a:minimum(b))
    plain.check(plain.of(row("f32", NAN, NAN, 0, 0)), a:maximum(b))
  end)
end)

describe("cast", function()
  it("equals the reference between all types", function()
    trials.run(5, 12, 324, function(trial)
      local round = math.floor(trial.number / #plain.TYPES)
      trial:check(pixels, "cast", trial:plain(), plain.TYPES[(round + 4 * trial.number) % #plain.TYPES + 1])
    end)
  end)

  it("clamps before it rounds, with ties to even and NaN to 0", function()
    assert.same({ 255, 255, 0, 0, 2, 2, 0 }, samples(row("f32", INF, 3e9, NAN, 0.5, 1.5, 2.5, -1):cast("u8")))
    assert.same({ 2 ^ 31 - 1, -2 ^ 31, -2, 0 }, samples(row("f32", 2 ^ 31, -INF, -2.5, NAN):cast("i32")))
    assert.same({ 0, 0, 0, 1, 1 }, samples(row("f64", 0, MINUS_ZERO, NAN, 1e-300, -3):cast("bit")))
  end)
end)
