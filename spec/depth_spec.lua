local ffi = require "ffi"
local files = require "spec.support.files"
local gi = require "gpuimg"
local plain = require "spec.support.plain"
local seeded = require "spec.support.random"

local scratch = files.scratch(before_each, after_each)
local NAN = 0 / 0

local function is_finite(value)
  return value and math.abs(value) < math.huge
end

describe("refine_disparity", function()
  local function single(value)
    return plain.cast(value, "f32")
  end

  local function bell(distance_squared, sigma)
    local rest = math.max(single(1 - single(distance_squared * single(1 / (8 * sigma ^ 2)))), 0)
    return single(single(rest * rest) ^ 2)
  end

  local function refined(disparity, guide, radius, sigma)
    local function cost(x, y, value)
      local sum = 0
      for dy = -radius, radius do
        for dx = -radius, radius do
          local other, unlike = disparity:at(x + dx, y + dy), 0
          if is_finite(other) then
            for c = 0, 2 do
              unlike = math.max(unlike, math.abs(guide:at(x, y, c) - guide:at(x + dx, y + dy, c)))
            end
            local weight = single(bell(unlike ^ 2, sigma) * bell(dx ^ 2 + dy ^ 2, radius + 1))
            sum = single(sum + single(weight * math.min(math.abs(value - other), 3)))
          end
        end
      end
      return sum
    end
    return plain.new(disparity.width, disparity.height, 1, "f32", function(x, y)
      local own = disparity:at(x, y)
      local best, near_step = own, false
      for _, side in ipairs { { -radius, 0 }, { radius, 0 }, { 0, -radius }, { 0, radius } } do
        local other = disparity:at(x + side[1], y + side[2])
        if is_finite(own) and is_finite(other) then
          near_step = near_step or math.abs(other - own) > 1
          best = cost(x, y, other) < cost(x, y, best) and other or best
        end
      end
      return near_step and best or own
    end)
  end

  it("equals the reference, with unknown values and at any size", function()
    local random = seeded(1)
    for _, case in ipairs { { 70, 37, 3, 3, 10 }, { 1, 9, 1, 1, 30 }, { 33, 1, 4, 2, 4 }, { 9, 8, 1, 12, 10 } } do
      local width, height, channels, radius, sigma = unpack(case)
      local disparity = plain.new(width, height, 1, "f32", function(x, y)
        local usual = math.floor((x + y) / 11) * 2 + random:integer(0, 8) / 16
        return random:integer(1, 12) == 1 and random:pick { NAN, math.huge, -7 } or usual
      end)
      local guide = plain.new(width, height, channels, "u8", function(x)
        return x % 16 * 4 + random:integer(0, 20)
      end)
      local expected = refined(refined(disparity, guide, radius, sigma), guide, radius, sigma)
      local options = { radius = radius, sigma = sigma, iterations = 2 }
      plain.check(expected, random:cropped(disparity):refine_disparity(random:cropped(guide), options))
    end
  end)

  it("moves a step to the edge in a guide of any depth", function()
    local x = gi.coords(40, 9)
    local disparity, expected = gi.where(x:lt(18), 20, 5), gi.where(x:lt(20), 20, 5):cast("f32")
    for _, guide in ipairs { gi.where(x:lt(20), 200, 50), gi.where(x:lt(20), 4000, 900) } do
      assert.is_true(expected:equals(disparity:refine_disparity(guide, { radius = 5, iterations = 2 })))
    end
    assert.is_true(disparity:cast("f32"):equals(disparity:refine_disparity(expected, { iterations = 0 })))
  end)

  it("refuses a guide of another size, and a sigma of 0", function()
    assert.error_matches(function()
      gi.new(4, 4):refine_disparity(gi.new(4, 5))
    end, "must have one size")
    assert.error_matches(function()
      gi.new(4, 4):refine_disparity(gi.new(4, 4), { sigma = 0 })
    end, "'sigma' must be a number above 0")
  end)
end)

describe("reproject", function()
  it("equals the product with a full matrix", function()
    local random = seeded(2)
    local Q = { { 1, 0.1, 0.2, -20 }, { 0.3, 1, -0.4, -9 }, { 0.01, 0.02, 0.5, 70 }, { 0.001, 0.002, 0.1, 1 } }
    local disparity = random:plain(141, 19, 1, "u8")
    local expected = plain.new(141, 19, 3, "f32", function(x, y, c)
      local function product(row)
        return row[1] * x + row[2] * y + row[3] * disparity:at(x, y) + row[4]
      end
      return product(Q[c + 1]) / product(Q[4])
    end)
    plain.check(expected, random:cropped(disparity):reproject(Q), nil, 2e-4)
  end)

  it("gives NaN in all three where the disparity is unknown or the point is at infinity", function()
    local Q = { { 1, 0, 0, -1 }, { 0, 1, 0, 0 }, { 0, 0, 0, 700 }, { 0, 0, 2, 0 } }
    local points = gi.from_table({ { 10, 0, NAN, math.huge } }, { type = "f32" }):reproject(Q)
    assert.same({ plain.cast(-0.05, "f32"), 0, 35 }, points:get(0, 0))
    assert.same({ { 0, 1, 1, 1 } }, points:isnan():all():to_table())
  end)

  it("refuses any other matrix", function()
    assert.error_matches(function()
      gi.new(4, 4):reproject { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }
    end, "'Q' must be 4 rows of 4")
  end)
end)

describe("save_ply", function()
  local function header(count, type, more)
    return ("ply\nformat binary_little_endian 1.0\nelement vertex %d\n"):format(count)
      .. ("property T x\nproperty T y\nproperty T z\n"):gsub("T", type)
      .. (more or "")
      .. "end_header\n"
  end
  local COLOURS = "property uchar red\nproperty uchar green\nproperty uchar blue\n"

  local function packed(type, ...)
    return ffi.string(ffi.new(type .. "[3]", ...), 3 * ffi.sizeof(type))
  end

  it("writes the finite points with their colours", function()
    local rows = { { { 1, 2, 3 }, { 4, NAN, 6 } }, { { 7, 8, math.huge }, { -1, 0.5, 9 } } }
    local xyz = gi.from_table(rows, { type = "f32" })
    gi.save_ply(scratch "new/grey.ply", xyz, { colors = gi.from_table { { 65, 66 }, { 67, 68 } } })
    local first, last = packed("float", 1, 2, 3), packed("float", -1, 0.5, 9)
    assert.equal(header(2, "float", COLOURS) .. first .. "AAA" .. last .. "DDD", files.read(scratch "new/grey.ply"))
    gi.save_ply(scratch "rgba.ply", xyz, { colors = gi.new(2, 2, { channels = 4, fill = { 82, 71, 66, 0 } }) })
    assert.equal(header(2, "float", COLOURS) .. first .. "RGB" .. last .. "RGB", files.read(scratch "rgba.ply"))
  end)

  it("keeps doubles, and takes long rows and empty clouds", function()
    local xyz = gi.noise(5001, 3, { type = "f64", channels = 3 })
    gi.save_ply(scratch "a.ply", xyz)
    assert.is_true(header(15003, "double") .. xyz:to_bytes() == files.read(scratch "a.ply"))
    gi.save_ply(scratch "a.ply", gi.new(3, 3, { type = "f32", channels = 3, fill = NAN }))
    assert.equal(header(0, "float"), files.read(scratch "a.ply"))
  end)

  it("leaves an old file alone when it refuses", function()
    local path, xyz = scratch("old.ply", "old"), gi.new(2, 2, { type = "f32", channels = 3 })
    for message, arguments in pairs {
      ["'xyz' must be an image of X, Y and Z"] = { path, gi.new(2, 2) },
      ["must have one size"] = { path, xyz, { colors = gi.new(2, 3) } },
      ["'colors' must be a grey or colour u8"] = { path, xyz, { colors = xyz } },
      ["Not a directory"] = { path .. "/a.ply", xyz },
    } do
      assert.error_matches(function()
        gi.save_ply(unpack(arguments))
      end, message)
    end
    assert.equal("old", files.read(path))
  end)
end)
