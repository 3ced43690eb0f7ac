local counts = require "spec.support.counts"
local filters = require "spec.support.filters"
local geometry = require "spec.support.geometry"
local gi = require "gpuimg"
local new_random = require "spec.support.random"
local plain = require "spec.support.plain"
local trials = require "spec.support.trials"

local BORDERS = { 0, "replicate", 7, "reflect", "wrap" }

-- Positions are kept to 2^-20 of a pixel.
local function check_sampled(exact, result, img, method, context)
  if method == "nearest" then
    plain.check(filters.cast(exact, img.type), result, context)
  else
    filters.check(exact, result, filters.mean_type(img.type), img, context, 1, 4e-6)
  end
end

describe("transpose and quarter turns", function()
  local function check(img, given)
    local width, height = img.width, img.height
    local function turned(source)
      return plain.new(height, width, img.channels, img.type, function(x, y, c)
        x, y = source(x, y)
        return img:at(x, y, c)
      end)
    end
    plain.check(
      turned(function(x, y)
        return y, x
      end),
      given:transpose(),
      "transpose"
    )
    plain.check(
      turned(function(x, y)
        return width - 1 - y, x
      end),
      given:rotate(90),
      "90"
    )
    plain.check(
      turned(function(x, y)
        return y, height - 1 - x
      end),
      given:rotate(-450),
      "-450"
    )
  end

  it("equal the reference", function()
    trials.run(1, 18, 180, function(trial)
      local img = trial:plain()
      check(img, trial:given(img))
    end)
  end)

  it("are right across tiles", function()
    for _, case in ipairs {
      { 261, 131, 1, "u8" },
      { 90, 67, 3, "u8" },
      { 67, 70, 1, "f32" },
      { 530, 545, 1, "bit" },
    } do
      local img = new_random(2):plain(unpack(case))
      check(img, img:image())
    end
  end)

  it("turn anticlockwise", function()
    local img = gi.from_table { { 1, 2 }, { 3, 4 } }
    assert.same({ { 2, 4 }, { 1, 3 } }, img:rotate(90):to_table())
    assert.same({ { 4, 3 }, { 2, 1 } }, img:rotate(180):to_table())
    assert.same({ { 1, 2 }, { 3, 4 } }, img:rotate(720):to_table())
  end)
end)

describe("resize", function()
  local function check(img, given, width, height, method)
    local context = ("%dx%d to %dx%d, %s"):format(img.width, img.height, width, height, method)
    local exact, result = geometry.resize(img, width, height, method), given:resize(width, height, { method = method })
    check_sampled(exact, result, img, method, context)
  end

  it("equals the reference", function()
    trials.run(3, 14, 270, function(trial)
      local img, method = trial:plain(), ({ "nearest", "linear", "area", "area" })[trial.number % 4 + 1]
      check(img, trial:given(img), trial.random:integer(1, 2 * img.width + 3), trial.random:integer(1, 9), method)
    end)
  end)

  it("is right across tiles, and at extreme scales", function()
    for _, case in ipairs {
      { 601, 75, 1, 300, 37 },
      { 600, 4, 3, 300, 2 },
      { 400, 60, 3, 281, 33 },
      { 200, 21, 3, 290, 35 },
      { 5500, 1, 3, 5600, 2 },
      { 4200, 2, 4, 950, 1 },
      { 2100, 2, 1, 1500, 3 },
      { 700, 90, 1, 30, 4 },
      { 900, 3, 3, 2, 7 },
      { 2, 300, 1, 400, 1 },
    } do
      local img = new_random(4):plain(case[1], case[2], case[3], "u8")
      check(img, img:image(), case[4], case[5])
      check(img, img:image(), case[4], case[5], "nearest")
    end
  end)

  it("halves with ties to even", function()
    trials.run(10, 4, 45, function(trial)
      local img = trial.random:plain(2 * trial.width, 2 * trial.height, trial.channels, trial.type, true)
      local exact = geometry.resize(img, trial.width, trial.height, "area")
      local result = trial:given(img):resize(trial.width, trial.height, { method = "area" })
      local type = filters.mean_type(img.type)
      plain.check(filters.cast(exact, type), result, "trial " .. trial.number, plain.is_float(type) and 1e-4 or 0)
    end)
  end)

  it("does not alias, nor blend masks and labels, by default", function()
    local stripes = (gi.coords(90, 6) % 2 * 200):cast("u8"):eval()
    assert.same({ { 100, 100, 100 } }, stripes:resize(3, 1):to_table())
    assert.same({ { 1, 1, 9, 9 } }, gi.from_table({ { 1, 9 } }, { type = "i32" }):resize(4, 1):to_table())
    assert.equal("bit", stripes:gt(0):resize(7, 7).type)
  end)
end)

describe("warp", function()
  it("equals the reference, affine and in perspective", function()
    trials.run(5, 12, 180, function(trial)
      local img, random = trial:plain(nil, nil, true), trial.random
      local method, border = trial.number % 4 == 0 and "nearest" or "linear", BORDERS[trial.number % 5 + 1]
      local function near(value, reach)
        return value + reach * (random:fraction() - 0.5)
      end
      local a, b, c, d, e, f = near(1, 0.8), near(0, 0.8), near(0, 9), near(0, 0.1), near(1, 0.8), near(0, 3)
      local g = trial.number % 3 == 0 and near(0, 0.002) or 0
      local width, height = img.width + 3, img.height + 2
      local exact = geometry.sample(img, width, height, method, border, function(x, y)
        local p, q = a - g * x, d - g * y -- Solves for the source's position by Cramer's rule.
        return ((x - c) * e - b * (y - f)) / (p * e - b * q), (p * (y - f) - q * (x - c)) / (p * e - b * q)
      end)
      local options = { width = width, height = height, method = method, border = border }
      local result = trial:given(img):warp({ { a, b, c }, { d, e, f }, g ~= 0 and { g, 0, 1 } or nil }, options)
      check_sampled(exact, result, img, method, "trial " .. trial.number)
    end)
  end)

  it("is right along rows that lie inside the source, by short steps and by long ones", function()
    for _, case in ipairs { { 1, "i16", 1.3 }, { 4, "u8", 0.7 }, { 3, "i8", 0.3 }, { 1, "i8", 1 }, { 1, "u8", 9.1 } } do
      local channels, type, step = unpack(case)
      local img = new_random(11):plain(math.ceil(270 * step), 4, channels, type)
      local exact = geometry.sample(img, 300, 2, "linear", 0, function(x, y)
        return (x + 2) * step, y + 0.25
      end)
      local result = img
        :image()
        :warp({ { 1 / step, 0, -2 }, { 0, 1, -0.25 } }, { width = 300, height = 2, method = "linear" })
      check_sampled(exact, result, img, "linear", ("%s x%d"):format(type, channels))
    end
  end)

  it("gives what remap does, across tiles and at any angle", function()
    local random, x, y = new_random(12), gi.coords(260, 170)
    for i, case in ipairs { { "u8", 1 }, { "u8", 3 }, { "bit", 1 }, { "u16", 3 }, { "f32", 1 } } do
      local img = gi.noise(150, 140, { type = case[1], channels = case[2] }):eval()
      -- These matrices and their inverses are exact.
      for _, m in ipairs {
        { 1, 1, -1, 1 },
        { -1, 0.5, 0, -1 },
        { 0.5, -0.5, 0.5, 0.5 },
        { 0, 2, 4, 0 },
        { 0.125, 0, 0, 1 },
      } do
        local a, b, d, e = unpack(m)
        local c, f, scale = random:integer(0, 1600) / 16, random:integer(0, 1600) / 16, a * e - b * d
        local xs, ys = ((x - c) * e - (y - f) * b) / scale, ((y - f) * a - (x - c) * d) / scale
        local options = { border = BORDERS[i], method = case[1] == "bit" and "nearest" or "linear" }
        local expected = img:remap(xs:eval(), ys:eval(), options):eval()
        options.width, options.height = 260, 170
        assert.is_true(expected:equals(img:warp({ { a, b, c }, { d, e, f } }, options):eval()), tostring(img))
      end
    end
  end)

  it("moves by whole pixels as shift does, NaN included", function()
    local img = new_random(6):plain(70, 70, 1, "f32"):image()
    assert.is_true(img:warp({ { 1, 0, 3 }, { 0, 1, -2 } }):equals(img:shift(3, -2)))
  end)

  it("does not alias by default", function()
    local img = gi.noise(64, 64):eval()
    local quarter = img:warp({ { 0.25, 0, -0.375 }, { 0, 0.25, -0.375 } }, { width = 16, height = 16 })
    assert.is_true(quarter:equals(img:resize(16, 16)))
  end)

  it("refuses a matrix that is singular or of another shape", function()
    assert.error_matches(function()
      gi.new(4, 4):warp { { 1, 2, 0 }, { 2, 4, 0 } }
    end, "no inverse")
    assert.error_matches(function()
      gi.new(4, 4):warp { { 1, 0 }, { 0, 1 } }
    end, "two or three rows of three finite numbers")
  end)
end)

describe("rotate", function()
  it("turns about the centre, on a canvas that fits", function()
    local img = new_random(7):plain(90, 50, 3, "u8")
    for _, degrees in ipairs { 30, -100.5 } do
      local cos, sin = math.cos(math.rad(degrees)), math.sin(math.rad(degrees))
      local width = math.ceil(90 * math.abs(cos) + 50 * math.abs(sin))
      local height = math.ceil(50 * math.abs(cos) + 90 * math.abs(sin))
      local exact = geometry.sample(img, width, height, "linear", 0, function(x, y)
        x, y = x - (width - 1) / 2, y - (height - 1) / 2
        return 44.5 + x * cos - y * sin, 24.5 + x * sin + y * cos
      end)
      check_sampled(exact, img:image():rotate(degrees), img, "linear", tostring(degrees))
    end
  end)

  it("meets the exact quarter turn", function()
    local img = gi.noise(30, 20):eval()
    assert.is_true(img:rotate(90 - 1e-9):equals(img:rotate(90)))
  end)
end)

describe("remap", function()
  it("equals the reference", function()
    trials.run(8, 9, 180, function(trial)
      local img, random = trial:plain(nil, nil, true), trial.random
      local method, border = trial.number % 4 == 0 and "nearest" or "linear", BORDERS[trial.number % 5 + 1]
      local function map(size)
        return plain.new(37, 3, 1, random:pick { "f32", "f32", "f64", "i16" }, function()
          return random:integer(-32, 16 * size + 32) / 16
        end)
      end
      local xs, ys = map(img.width), map(img.height)
      local exact = geometry.sample(img, 37, 3, method, border, function(x, y)
        return xs:at(x, y), ys:at(x, y)
      end)
      local result = trial:given(img):remap(trial:given(xs), ys:image(), { method = method, border = border })
      check_sampled(exact, result, img, method, "trial " .. trial.number)
    end)
  end)

  it("fills where a position is not finite or is far away", function()
    local xs = gi.from_table({ { 0 / 0, math.huge, -math.huge, 1e30, -5e9, 1 } }, { type = "f32" })
    local img, ys = gi.from_table { { 3, 4 } }, gi.new(6, 1, { type = "f32" })
    assert.same({ { 9, 9, 9, 9, 9, 4 } }, img:remap(xs, ys, { border = 9 }):to_table())
    assert.same({ { 0, 0, 0, 0, 0, 4 } }, img:remap(xs, ys, { border = "wrap" }):to_table())
  end)
end)

describe("a geometric op", function()
  it("is one kernel with the per-pixel work around it", function()
    local img, x, y = gi.noise(70, 20, { channels = 3 }):eval(), gi.coords(30, 30)
    for name, arguments in pairs { transpose = {}, resize = { 31, 33 }, rotate = { 10 }, remap = { x * 1.5, y / 2 } } do
      local fused = gi[name](img:bxor(3), unpack(arguments)):gt(99)
      assert.equal(
        1,
        counts.kernels(function()
          fused:eval()
        end)
      )
      assert.is_true(fused:equals(gi[name](img:bxor(3):eval(), unpack(arguments)):eval():gt(99)), name)
    end
  end)
end)

describe("draw_boxes", function()
  it("equals the reference, clipped", function()
    trials.run(9, 5, 90, function(trial)
      trial.height = 12
      local img, random, boxes = trial:plain(), trial.random, {}
      for i = 1, random:integer(0, 4) do
        local x, y = random:integer(-5, img.width), random:integer(-5, 12)
        boxes[i] = { x = x, y = y, width = random:integer(0, img.width + 9), height = random:integer(0, 12) }
      end
      local thickness = random:integer(1, 3)
      local expected = plain.new(img.width, 12, img.channels, img.type, function(x, y, c)
        for _, box in ipairs(boxes) do
          local depth = math.min(x - box.x, y - box.y, box.x + box.width - 1 - x, box.y + box.height - 1 - y)
          if depth >= 0 and depth < thickness then
            return 5
          end
        end
        return img:at(x, y, c)
      end)
      plain.check(expected, trial:given(img):draw_boxes(boxes, { color = 5, thickness = thickness }))
    end)
  end)

  it("is red on colour and white on grey, and colours grey on request", function()
    local boxes = { { x = 0, y = 0, width = 1, height = 1, label = 1 } }
    assert.same({ { { 255, 0, 0 }, { 0, 0, 0 } } }, gi.new(2, 1, { channels = 3 }):draw_boxes(boxes):to_table())
    assert.same({ { 255, 0 } }, gi.new(2, 1):draw_boxes(boxes):to_table())
    local coloured = gi.new(2, 1, { fill = 9 }):draw_boxes(boxes, { color = { 1, 2, 3 } })
    assert.same({ { { 1, 2, 3 }, { 9, 9, 9 } } }, coloured:to_table())
  end)

  it("names the box and the field that is wrong", function()
    assert.error_matches(function()
      gi.new(4, 4):draw_boxes { { x = 0, y = 0, width = 1, height = 1 }, { x = 0, y = 0, w = 1, h = 1 } }
    end, "'width' of box 2 must be a finite number from 0, got nil")
  end)
end)
