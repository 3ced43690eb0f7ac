-- From an image to numbers.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local measure = require "gpuimg.measure"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Measures")

local IMG, MASK = { "img", kinds.image }, { "mask", kinds.mask }
local NAN = 0 / 0
local DEFAULT_BINS, MAX_BINS, MAX_COUNTERS = 256, 2 ^ 20, 2 ^ 22

---@param tally number[]
---@return number
local function sum_of(tally)
  return tally[1] + tally[2]
end

---@param tally number[]
---@return number
local function mean_of(tally)
  return sum_of(tally) / tally[4]
end

---@param what gpuimg.Measure
---@param value_of fun(tally: number[]): number
---@return fun(img: gpuimg.Image, mask: gpuimg.Image?): number|number[]
local function from_tally(what, value_of)
  return function(img, mask)
    local tallies = measure.tally(what, img, mask)
    return pixel.per_channel(#tallies, function(c)
      return value_of(tallies[c])
    end)
  end
end

---@param field integer
---@return fun(img: gpuimg.Image, mask: gpuimg.Image?): number|number[]
local function extreme(field)
  return from_tally("extremes", function(tally)
    return tally[1] <= tally[2] and tally[field] or NAN
  end)
end

local least, greatest = extreme(1), extreme(2)

---An empty mask gives 0, and nothing but NaN gives NaN.
---@param img gpuimg.Image
---@param mask gpuimg.Image?
---@return number|number[]
local function sum(img, mask)
  local tallies = measure.tally("sums", img, mask)
  return pixel.per_channel(#tallies, function(c)
    local only_nan = tallies[c][4] == 0 and (not mask or sum(mask) ~= 0)
    return only_nan and NAN or sum_of(tallies[c])
  end)
end

---@param tally number[]
---@return number
local function variance_of(tally)
  return tally[3] / tally[4] - mean_of(tally) ^ 2
end

---@param img gpuimg.Image
---@param mask gpuimg.Image?
---@return number|number[]
local function deviation(img, mask)
  local tallies, means, cancelled = measure.tally("squares", img, mask), {}, false
  for c, tally in ipairs(tallies) do
    means[c] = mean_of(tally)
    cancelled = cancelled or variance_of(tally) < 1e-4 * means[c] ^ 2
  end
  -- Where the mean dwarfs the spread, the difference of squares has lost its digits.
  local precise = cancelled and measure.tally("squares", core.cast(img, "f64") - means, mask) or tallies
  return pixel.per_channel(#tallies, function(c)
    local variance = means[c] - means[c] == 0 and variance_of(precise[c]) or NAN
    return variance < 0 and 0 or math.sqrt(variance)
  end)
end

for _, op in ipairs {
  { "min", least, "The least sample, or NaN if there is none." },
  { "max", greatest, "The greatest sample, or NaN if there is none." },
  { "sum", sum, "The sum. That of integers is exact, then rounded once to a Lua number; floats are added as `f64`." },
  { "mean", from_tally("sums", mean_of), "The mean, or NaN if there is no sample." },
  { "std", deviation, "The standard deviation, with n and not n - 1 as the divisor." },
  { "count", from_tally("on", sum_of), "How many samples are on: neither 0 nor NaN." },
} do
  define {
    name = op[1],
    arguments = { IMG },
    options = { MASK },
    returns = "number|number[]",
    help = op[3] .. " It skips NaN and what lies outside the `mask`. Several channels give a list.",
    example = ("local img = gi.noise(8, 8)\nprint(img:%s(), img:%s{mask = img:gt(128)})"):format(op[1], op[1]),
    run = function(img, options)
      return op[2](img, options.mask)
    end,
  }
end

---For each channel, the counts of equal bins from `low` to `high`, which belongs to the last.
---@param img gpuimg.Image
---@param bins integer
---@param low number
---@param high number
---@param mask gpuimg.Image?
---@return integer[][]
local function counts_of(img, bins, low, high, mask)
  if bins * img.channels > MAX_COUNTERS then
    errors.raise("bins times channels must be at most %d, got %d times %d", MAX_COUNTERS, bins, img.channels)
  elseif img.type == "bit" and bins == 2 and low == 0 and high == 2 then
    local counts = measure.tally("sums", img, mask)
    for c, tally in ipairs(counts) do
      counts[c] = { tally[4] - sum_of(tally), sum_of(tally) }
    end
    return counts
  end
  local parameters = { bins = bins, low = low, high = high }
  return measure.numbers("histogram", measure.selection(img, mask), parameters, bins, img.channels)
end

define {
  name = "histogram",
  arguments = { IMG },
  options = { { "bins", kinds.integer(1, MAX_BINS) }, { "range", kinds.range }, MASK },
  returns = "integer[]|integer[][], number, number",
  help = [[A list of the counts in equal bins, or one list per channel; then the two ends of the range. There are 256
    bins by default, and 2 for `bit`. The range is by default {lowest, highest + 1} of a type of up to 16 bits, else
    the finite minimum and maximum. Its upper end belongs to the last bin. NaN, and what lies outside the range or the
    `mask`, is not counted.]],
  example = "local counts = gi.noise(64, 64):histogram()\nprint(counts[1]) -- the pixels that are 0",
  run = function(img, options)
    local info, low, high = types.info[img.type], unpack(options.range or {})
    if low and low > high then
      errors.raise("option 'range' must rise, got {%s, %s}", low, high)
    elseif not low and info.bits <= 16 then
      low, high = info.lowest, info.highest + 1
    elseif not low then
      low, high = measure.finite_range(img, options.mask)
    end
    local counts = counts_of(img, options.bins or math.min(DEFAULT_BINS, 2 ^ info.bits), low, high, options.mask)
    return img.channels == 1 and counts[1] or counts, low, high
  end,
}

---For each channel, the last bin of the lower class, from 0.
---@param img gpuimg.Image
---@param bins integer
---@param low number|number[]
---@param high number|number[]
---@param mask gpuimg.Image?
---@return number[][]
local function best_splits(img, bins, low, high, mask)
  local parameters = { bins = bins, low = low, high = high, split = true }
  return measure.numbers("histogram", measure.selection(img, mask), parameters, 1, img.channels)
end

---@param img gpuimg.Image A narrow one.
---@param mask gpuimg.Image?
---@return number|number[]
local function otsu_from_bins(img, mask)
  local lows, highs = {}, {}
  for c, tally in ipairs(measure.finite_extremes(img, mask)) do
    local any = tally[1] <= tally[2]
    lows[c], highs[c] = any and tally[1] or 0, any and tally[2] or 0
  end
  local splits = best_splits(img, DEFAULT_BINS, lows, highs, mask)
  return pixel.per_channel(#splits, function(c)
    local low, high, share = lows[c], highs[c], (splits[c][1] + 1) / DEFAULT_BINS
    local edge = low + (high * share - low * share)
    return (types.info[img.type].float or low == high) and edge or math.ceil(edge) - 1
  end)
end

---@param img gpuimg.Image
---@param mask gpuimg.Image?
---@return number|number[]
local function otsu(img, mask)
  local info, channels = types.info[img.type], img.channels
  if info.bits == 1 then
    return least(img, mask)
  elseif info.bits > 8 and channels > pixel.NARROW_CHANNELS then
    return pixel.per_channel(channels, function(c)
      return otsu(img:extract(c - 1), mask) --[[@as number]]
    end)
  elseif info.bits > 16 then
    return otsu_from_bins(img, mask)
  end
  local splits = best_splits(img, 2 ^ info.bits, info.lowest, info.highest + 1, mask)
  return pixel.per_channel(channels, function(c)
    return info.lowest + splits[c][1]
  end)
end

define {
  name = "otsu",
  arguments = { IMG },
  options = { MASK },
  returns = "number|number[]",
  help = [[Otsu's threshold: the lowest t for which `gt(t)` best splits the samples in two. It is exact for types of up
    to 16 bits, else taken from 256 bins over the finite range. A constant image gives its value, and no sample NaN.]],
  example = "local img = gi.noise(64, 64)\nlocal bright = img:gt(img:otsu())",
  run = function(img, options)
    return otsu(img, options.mask)
  end,
}
