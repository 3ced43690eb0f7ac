-- The percentage of bad disparities on pairs with known truth.
-- Usage: gpuimg scripts/stereo-accuracy.lua FOLDER [option=value ...]
--
-- FOLDER has a subfolder for each pair, with left.png, right.png and the left view's truth, and lists them in
-- pairs.json: {"cones": {"truth": "truth.png", "scale": 4, "disparities": 64}, ...}. The true disparity is the stored
-- value over `scale`, and unknown where that is 0 or infinite. The options are gi.stereo's.
--
-- A pixel with known truth, even an occluded one, is bad if it is more than 1 off after filling.
local gi = require "gpuimg"

local folder = assert(arg[1], "usage: gpuimg stereo-accuracy.lua FOLDER [option=value ...]")
local options = {}
for i = 2, #arg do
  local name, text = assert(arg[i]:match("^([%w_]+)=(.*)")), arg[i]:match("=(.*)")
  options[name] = tonumber(text) or text == "true" or text ~= "false" and text
end
local disparities = options.disparities

local function percent(mask, known)
  return 100 * mask:count { mask = known } / known:count()
end

local listing = assert(io.open(folder .. "/pairs.json")):read("*a")
local total, count = 0, 0
print(("%-12s %6s %8s"):format("pair", "bad", "unknown"))
for name, fields in listing:gmatch('"([^"]+)"%s*:%s*(%b{})') do
  local function field(key)
    local value = assert(fields:match('"' .. key .. '"%s*:%s*"?([^",}%s]+)'), name .. " has no " .. key)
    return tonumber(value) or value
  end
  local function load(file)
    return gi.load(("%s/%s/%s"):format(folder, name, file))
  end
  local left, right = load("left.png"), load("right.png")
  local truth = load(field("truth")):extract(0) / field("scale")
  local known = truth:ne(0):band(truth:abs():lt(math.huge))

  options.disparities, options.fill = disparities or field("disparities"), false
  local unknown = percent(gi.stereo(left, right, options):isnan(), known)
  options.fill = true
  local bad = percent(gi.stereo(left, right, options):absdiff(truth):le(1):bnot(), known)
  print(("%-12s %6.2f %8.2f"):format(name, bad, unknown))
  total, count = total + bad, count + 1
end
assert(count > 0, "pairs.json lists no pair")
print(("%-12s %6.2f"):format("mean", total / count))
