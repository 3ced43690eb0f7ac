local gi = require "gpuimg"
local pixels = require "spec.support.pixels"
local plain = require "spec.support.plain"
local seeded = require "spec.support.random"
local trials = require "spec.support.trials"

local NAN, INF, MINUS_ZERO = 0 / 0, math.huge, -1 / math.huge

local function row(type, ...)
  return gi.from_table({ { ... } }, { type = type })
end

-- formula(samples of the plain images), in their arithmetic type.
local function mapped(formula, a, b)
  return plain.new(a.width, a.height, a.channels, pixels.negate(a).type, function(x, y, c)
    return b and formula(a:at(x, y, c), b:at(x, y, c)) or formula(a:at(x, y, c))
  end)
end

local function check_close(expected, img, units, name)
  assert.equal(expected.type, img.type)
  local relative, least = units * 2 ^ (img.type == "f32" and -23 or -52), img.type == "f32" and 2 ^ -126 or 2 ^ -1022
  for i, got in ipairs(plain.of(img)) do
    local want = expected[i]
    local slack = math.abs(want) < INF and math.max(math.abs(want), least) * relative or 0
    if not (want == got or math.abs(want - got) <= slack or want ~= want and got ~= got) then
      error(("%s: expected %.17g, got %.17g"):format(name, want, got))
    end
  end
end

local function ceil(value)
  return value > -1 and (value < 0 or 1 / value < 0) and MINUS_ZERO or math.ceil(value)
end

local function round(value)
  local whole = math.abs(value) < 2 ^ 52 and math.abs(value) + 2 ^ 52 - 2 ^ 52 or math.abs(value)
  return (value < 0 or 1 / value < 0) and -whole or whole
end

describe("functions of samples", function()
  it("are exact for abs, sqrt, floor, ceil and round", function()
    for name, formula in pairs { abs = math.abs, sqrt = math.sqrt, floor = math.floor, ceil = ceil, round = round } do
      trials.run(1, 2, 27, function(trial)
        local img = trial:plain()
        plain.check(mapped(formula, img), gi[name](trial:given(img)), name)
      end, { "u8", "i32", "f32", "f64", "bit", "i16" })
    end
  end)

  it("are within 4 units in the last place for exp, log, sin and cos", function()
    for _, name in ipairs { "exp", "log", "sin", "cos" } do
      for _, type in ipairs { "u8", "f32", "f64" } do
        local img = seeded(2):plain(301, 3, 1, type)
        check_close(mapped(math[name], img), gi[name](img:image()), 4, name)
      end
    end
  end)

  it("stay so over all the sizes of f32, as do a gamma curve and the phase", function()
    local values = { 0, MINUS_ZERO, INF, -INF, NAN, 1, 88.7, 88.8, -103, -104, 65535, 2 ^ 19, 2 ^ 19 + 1 }
    for exponent = -149, 127.9, 0.173 do
      table.insert(values, #values % 3 == 0 and -2 ^ exponent or 2 ^ exponent)
    end
    local img = plain.of(row("f32", unpack(values)))
    for _, name in ipairs { "exp", "log", "sin", "cos" } do
      check_close(mapped(math[name], img), gi[name](img:image()), 4, name)
    end
    for _, power in ipairs { 2.2, 1 / 2.2, -0.3, 80.1, 3 + 1e-9, 1e-60 } do
      check_close(pixels.pow(img, power), img:image() ^ power, 4, "pow " .. power)
    end
    for _, x in ipairs { 0, 1, -1, 2 ^ -140, -2 ^ 100, -INF, NAN } do
      local function phase(y)
        return math.atan2(math.abs(y), x)
      end
      check_close(mapped(phase, img), gi.phase(x, img:image():abs()), 4, "phase " .. x)
    end
  end)

  it("do not depend on where in its row a sample stands", function()
    local img = (gi.noise(203, 5, { type = "f32" }) * 9):eval()
    assert.is_true(img:exp():sin():eval():flip("x"):equals(img:flip("x"):eval():exp():sin()))
  end)

  it("give whole powers and square roots exactly", function()
    assert.same({ { 27, 1000, 255 ^ 3 } }, (row("u8", 3, 10, 255) ^ 3):to_table())
    plain.check(plain.of(row("f32", 4, 0, INF, NAN)), row("f32", 16, MINUS_ZERO, -INF, -1) ^ 0.5)
  end)

  it("give the remainder where the quotient rounds up to a whole number", function()
    for _, type in ipairs { "f32", "f64" } do
      local a = plain.new(400, 1, 1, type, function(x)
        return (x - 200) * 0.1
      end)
      plain.check(pixels.mod(a, 0.1), a:image() % 0.1)
      plain.check(pixels.mod(a, -0.3), a:image() % -0.3)
    end
  end)
end)

describe("every pair of u8 values", function()
  local a = plain.new(256, 256, 1, "u8", function(x)
    return x
  end)
  local b = plain.new(256, 256, 1, "u8", function(_, y)
    return y
  end)
  local left, right = a:image(), b:image()

  for name in ("add subtract multiply divide mod minimum maximum absdiff eq ne lt le gt ge"):gmatch("%a+") do
    it("gives the reference's result under " .. name, function()
      local expected = pixels[name](a, b)
      plain.check(expected, gi[name](left, right))
      if expected.type == "f32" then
        plain.check(pixels.cast(expected, "u8"), gi[name](left, right):cast("u8"))
      end
    end)
  end

  it("gives the reference's power, magnitude and phase", function()
    check_close(pixels.pow(a, b), left ^ right, 1, "pow")
    plain.check(
      mapped(function(x, y)
        return x * x + y * y
      end, a, b),
      gi.magnitude_sqr(left, right)
    )
    plain.check(
      mapped(function(x, y)
        return math.sqrt(x * x + y * y)
      end, a, b),
      gi.magnitude(left, right)
    )
    check_close(
      mapped(function(x, y)
        return math.atan2(y - 128, x - 128) % (2 * math.pi)
      end, a, b),
      gi.phase(left - 128, right - 128),
      4,
      "phase"
    )
  end)
end)

describe("arithmetic that is cast back", function()
  it("equals the same in steps", function()
    for _, type in ipairs { "u8", "u16" } do
      local random = seeded(3)
      local a, b, f = random:plain(99, 3, 1, type), random:plain(99, 3, 1, type), random:plain(99, 3, 1, "f32")
      for _, name in ipairs { "add", "subtract", "multiply", "divide" } do
        for _, pair in ipairs { { a, b }, { a, f }, { f, b } } do
          local expected = pixels.cast(pixels[name](unpack(pair)), type)
          plain.check(expected, gi[name](pair[1]:image(), pair[2]:image()):cast(type), name)
        end
      end
      for _, pair in ipairs { { a, b }, { f, b }, { f, f } } do
        local expected = pixels.add(pixels.multiply(pair[1], 0.3), pixels.multiply(pair[2], 0.9))
        plain.check(expected, pair[1]:image() * 0.3 + 0.9 * pair[2]:image(), "blend")
        plain.check(pixels.cast(expected, type), (pair[1]:image() * 0.3 + 0.9 * pair[2]:image()):cast(type), "blend")
      end
    end
  end)
end)

describe("clamp", function()
  it("equals a maximum and then a minimum", function()
    trials.run(4, 6, 90, function(trial)
      local img, low, high = trial:plain(), trial:plain(nil, 1), trial:plain()
      plain.check(pixels.minimum(pixels.maximum(img, low), high), trial:given(img):clamp(low:image(), high:image()))
    end)
  end)

  it("keeps the type where the bounds fit, and NaN", function()
    plain.check(plain.of(row("u8", 16, 99, 235)), row("u8", 0, 99, 255):clamp(16, 235))
    plain.check(plain.of(row("f32", 0.5, NAN, 1)), row("f32", 0, NAN, INF):clamp(0.5, 1))
  end)

  it("refuses bounds the wrong way round", function()
    assert.error_matches(function()
      row("u8", 0):clamp(2, 1)
    end, "clamp: 'low' must not be above 'high'")
  end)
end)

describe("polar coordinates", function()
  it("have angles from 0 up to, but not including, a whole turn", function()
    local x, y = row("f32", 0, MINUS_ZERO, 1, 1, 0, -1), row("f32", 0, MINUS_ZERO, -1e-30, 1, -2, MINUS_ZERO)
    plain.check(plain.of(row("f32", 0, 0, 0, 45, 270, 180)), gi.phase(x, y, { degrees = true }), nil, 1e-4)
    assert.equal(0, gi.phase(x, y):get(2, 0))
  end)

  it("go there and back", function()
    local x, y = seeded(5):plain(40, 3, 2, "f32", true), seeded(6):plain(40, 3, 2, "f32", true)
    for _, options in ipairs { {}, { degrees = true } } do
      local length, angle = gi.cart_to_polar(x:image(), y:image(), options)
      local back_x, back_y = gi.polar_to_cart(length, angle, options)
      plain.check(x, back_x, nil, 1e-3)
      plain.check(y, back_y, nil, 1e-3)
    end
  end)
end)
