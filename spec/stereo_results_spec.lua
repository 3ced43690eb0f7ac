-- What gi.stereo promises of its results, whatever its stages compute.
local files = require "spec.support.files"
local gi = require "gpuimg"
local plain = require "spec.support.plain"
local reference = require "spec.support.stereo"

local scratch = files.scratch(before_each, after_each)

local METHODS = { "sgm", "bm" }

local function texture(width, height, seed)
  return gi.noise(width, height, { seed = seed }):eval()
end

-- The share of pixels that round to the value.
local function share_at(disparity, value)
  return disparity:absdiff(value):lt(0.5):mean()
end

local function sample_pair()
  local function part(side)
    return gi.load(("scripts/samples/motorcycle_%s.png"):format(side)):crop(200, 150, 200, 60):eval()
  end
  return part("left"), part("right")
end

describe("stereo", function()
  for _, method in ipairs(METHODS) do
    it("with " .. method .. " finds 0 for identical views, up to the last row and column", function()
      local view = texture(17, 17)
      assert.equal(1, share_at(gi.stereo(view, view, { method = method, disparities = 16 }), 0))
    end)

    it("with " .. method .. " finds negative disparities, and matches black like any other grey", function()
      local left = gi.where(texture(60, 30, 1):gt(128), 0, texture(60, 30, 2))
      local disparity = gi.stereo(left, left:shift(2, 0), { method = method, disparities = 9, min_disparity = -4 })
      assert.equal(1, share_at(disparity:crop(0, 0, 54, 30), -2))
    end)
  end

  it("finds fractions", function()
    local fine = texture(400, 40):cast("f32")
    local function view(offset)
      local sum = 0
      for i = 0, 7 do
        sum = sum + fine:shift(-offset - i, 0, { border = "wrap" })
      end
      local rows = plain.of((sum / 8):cast("u8"))
      return plain
        .new(200, 40, 1, "u8", function(x, y)
          return rows:at(2 * x, y)
        end)
        :image()
    end
    local disparity = gi.stereo(view(0), view(7), { disparities = 16 }):crop(10, 0, 180, 40)
    assert.near(3.5, disparity:mean(), 0.1)
    assert.is_true(disparity:std() < 0.3)
  end)

  it("does not depend on exposure or bit depth", function()
    local left, right = sample_pair()
    local expected = gi.stereo(left, right, { disparities = 64, fill = true })
    local actual =
      gi.stereo((left * 16):cast("u16"), (right * 200 + 900):cast("u16"), { disparities = 64, fill = true })
    assert.is_true(actual:absdiff(expected):le(1):mean() > 0.97)
  end)

  it("takes the median of the known pixels, and leaves the others unknown", function()
    local left, right = sample_pair()
    local raw = gi.stereo(left, right, { disparities = 64, median = 1, speckle_size = 0 })
    local smooth = gi.stereo(left, right, { disparities = 64, speckle_size = 0 })
    assert.is_true(smooth:equals(gi.where(raw:isnan(), raw, raw:median(5))))
    assert.is_false(smooth:equals(raw))
  end)

  it("removes the patches of up to speckle_size pixels", function()
    local left, right = sample_pair()
    local all = gi.stereo(left, right, { disparities = 64, speckle_size = 0 })
    local expected = reference.without_speckles(plain.of(all), 40, 0.5)
    local actual = gi.stereo(left, right, { disparities = 64, speckle_size = 40, speckle_range = 0.5 })
    plain.check(expected, actual)
    assert.is_true(actual:isnan():count() > all:isnan():count())
  end)

  it("fills from the farther side", function()
    local left, right = sample_pair()
    for _, width in ipairs { 200, 1300 } do
      local a, b = left:pad(0, 0, width - 200, 0), right:pad(0, 0, width - 200, 0)
      local holes = gi.stereo(a, b, { disparities = 64 })
      assert.is_true(holes:isnan():count() > 0)
      plain.check(reference.filled(plain.of(holes), 1, 0), gi.stereo(a, b, { disparities = 64, fill = true }))
    end
  end)

  it("fills rows where nothing is known from their neighbours", function()
    local left = texture(60, 40, 1)
    local right = left:shift(-3, 0):paste(texture(60, 14, 2), 0, 0)
    local options = { method = "bm", disparities = 32, uniqueness = 30 }
    local holes = gi.stereo(left, right, options)
    assert.equal(60, holes:crop(0, 0, 60, 1):isnan():count())
    options.fill = true
    plain.check(reference.filled(reference.filled(plain.of(holes), 1, 0), 0, 1), gi.stereo(left, right, options))
  end)

  it("leaves unknown what lies outside the right view", function()
    local view = texture(20, 5)
    for _, lowest in ipairs { 20, -2 ^ 23 } do
      assert.equal(100, gi.stereo(view, view, { min_disparity = lowest, fill = true }):isnan():count())
    end
  end)

  it("matches once, however many results are made of it", function()
    local view = texture(30, 20)
    local disparity = gi.stereo(view, view, { disparities = 8 })
    disparity:abs():eval()
    assert.not_matches("sgm", (disparity + 2):explain())
    assert.matches("sgm", gi.stereo(view, view):explain())
  end)

  it("names the whole memory that it needs", function()
    local code = "local view = gi.new(1000, 500); gi.stereo(view, view, {disparities = 1024}):eval()"
    local output, status = files.shell(files.command(code, "--memory-limit 64M"))
    assert.matches("out of memory: [%d.]+ GiB more are needed", output)
    assert.equal(1, status)
  end)

  it("refuses views that differ or hold floats, and another method's options", function()
    local view = gi.new(8, 8)
    for message, arguments in pairs {
      ["one size, got 8x8 and 8x9"] = { view, gi.new(8, 9) },
      ["one type and channel count"] = { view, view:cast("u16") },
      ["u8 or u16 %(see rescale%)"] = { view / 2, view / 2 },
      ["'disparities' must be a whole number from 1 to 1024"] = { view, view, { disparities = 1025 } },
      ["'p2' must be a whole number from 0 to 7936"] = { view, view, { p2 = 8000 } },
      ["'block' must be an odd number from 1 to 41"] = { view, view, { method = "bm", block = 43 } },
      ['\'block\' is for method "bm", not "sgm"'] = { view, view, { block = 5 } },
    } do
      assert.error_matches(function()
        gi.stereo(unpack(arguments))
      end, message)
    end
  end)
end)

describe("the script", function()
  it("depth.lua writes a map and a point cloud", function()
    local pair = "scripts/samples/motorcycle_left.png scripts/samples/motorcycle_right.png"
    local output, status =
      files.shell(("%s scripts/depth.lua %s %s 80"):format(files.program(), pair, files.quote(scratch())))
    assert.equal(0, status, output)
    local known = 741 * 500 - gi.load(scratch("disparity.pfm")):isnan():count()
    assert.is_true(known > 0.8 * 741 * 500)
    assert.equal(3, gi.load(scratch("disparity.png")).channels)
    assert.near(known, tonumber(files.read(scratch("points.ply")):match("element vertex (%d+)")), known / 100)
  end)

  local data = os.getenv("GPUIMG_TEST_DATA")
  for method, most in pairs { sgm = 9.3, bm = 16 } do
    (data and it or pending)(
      ("stereo-accuracy.lua finds at most %g%% bad pixels for %s"):format(most, method),
      function()
        local command = "%s scripts/stereo-accuracy.lua %s method=%s"
        local output = files.shell(command:format(files.program(), files.quote(data .. "/stereo"), method))
        assert.is_true(tonumber(output:match("mean +([%d.]+)")) <= most, output)
      end
    )
  end
end)
