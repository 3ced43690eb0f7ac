local beliefs = require "spec.support.belief"
local files = require "spec.support.files"
local gi = require "gpuimg"
local merge = require("pl.tablex").union
local plain = require "spec.support.plain"
local reference = require "spec.support.stereo"

local DEFAULTS = { p1 = 6, p2 = 24, levels = 4, iterations = 2 }
local UNFILTERED = { min_disparity = 0, subpixel = true, uniqueness = 5, lr_check = true, median = 1, speckle_size = 0 }

-- Two depths, under enough noise that the messages matter.
local function views(width, height)
  local x, y = gi.coords(width, height)
  local left = gi.noise(width, height, { seed = width })
  local right = gi.where((x + y):lt(width / 2), left:shift(-2, 0), left:shift(-5, 0))
  return left, (right * 0.4 + gi.noise(width, height, { seed = 1e6 }) * 0.6):cast("u8")
end

for _, method in ipairs { "bp", "csbp" } do
  local function check(width, height, options)
    options = merge(merge(UNFILTERED, options), { method = method })
    local left, right = views(width, height)
    local costs = reference.costs(plain.of(left), plain.of(right), options.disparities, options.min_disparity)
    local expected = reference.disparities(beliefs(costs, merge(DEFAULTS, options)), options)
    plain.check(expected, gi.stereo(left, right, options), ("%d disparities"):format(options.disparities))
  end

  describe("stereo with " .. method, function()
    it("equals the reference at any size", function()
      for _, size in ipairs { { 1, 1 }, { 1, 19 }, { 2, 2 }, { 17, 17 }, { 270, 3 }, { 35, 26 } } do
        check(size[1], size[2], { disparities = 9, min_disparity = -1 })
      end
    end)

    it("takes any number of disparities, also more than the views are wide", function()
      for _, count in ipairs { 1, 2, 3, 16, 33, 100, 128 } do
        check(13, 5, { disparities = count, min_disparity = math.min(8 - count, 0), lr_check = false })
      end
      check(3, 2, { disparities = 600, min_disparity = -597, levels = 2, iterations = 1, lr_check = false })
    end)

    it("follows its options", function()
      for _, options in ipairs {
        { levels = 1, iterations = 3, subpixel = false },
        { levels = 2, iterations = 1, uniqueness = 0, lr_check = false },
        { levels = 8, p1 = 90, p2 = 255, uniqueness = 40 },
        { levels = 3, p1 = 5000, p2 = 9, uniqueness = 99 },
        { p1 = 0, p2 = 0, min_disparity = 3 },
      } do
        check(29, 11, merge(options, { disparities = 12 }))
      end
    end)

    it("finds 0, negative disparities and the last of 1024", function()
      local left = gi.noise(1100, 6)
      for shift, options in pairs {
        [0] = { disparities = 16 },
        [-2] = { disparities = 16, min_disparity = -4 },
        [1023] = { disparities = 1024 },
      } do
        local found = gi.stereo(left, left:shift(-shift, 0), merge(options, { method = method, lr_check = false }))
        assert.equal(6 * 50, found:crop(1040, 0, 50, 6):absdiff(shift):lt(0.5):count())
      end
    end)

    it("refuses a penalty that a message cannot hold, and the options of other methods", function()
      local view = gi.new(8, 8)
      for message, options in pairs {
        ["'p2' must be at most 255"] = { p2 = 256 },
        ["'paths' is for method"] = { paths = 4 },
        ["'levels' must be a whole number from 1 to 8"] = { levels = 9 },
      } do
        assert.error_matches(function()
          gi.stereo(view, view, merge(options, { method = method }))
        end, message)
      end
    end)

    local data = os.getenv "GPUIMG_TEST_DATA"
    local with_data = data and it or pending
    with_data("has at most 14% bad pixels on the Middlebury pairs", function()
      local command = ("%s scripts/stereo-accuracy.lua %s/stereo method=%s"):format(
        files.program(),
        files.quote(data),
        method
      )
      local output = files.shell(command)
      assert.is_true((tonumber(output:match("mean +(%S+)")) or 100) <= 14, output)
    end)
  end)
end

describe("stereo with csbp", function()
  it("needs no more memory for more disparities", function()
    local function peak(count)
      local code = "local view = gi.noise(200, 100) gi.stereo(view, view, {method = 'csbp', disparities = %d}):eval()"
      return assert(
        tonumber((files.run(("local gi = require 'gpuimg' " .. code .. " print(gi.stats().peak_bytes)"):format(count))))
      )
    end
    assert.equal(peak(16), peak(1024))
  end)
end)
