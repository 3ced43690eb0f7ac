-- require "gpuimg.assert" adds assert.same_image and assert.matches_golden to busted.
local entries = require "gpuimg.entries"
local errors = require "gpuimg.errors"
local gi = require "gpuimg"
local kinds = require "gpuimg.kinds"
local luassert = require "luassert"
local preview = require "gpuimg.preview"

local RED = { 255, 0, 0 }

---@param options any
---@param name string The assertion's.
---@return number
local function tolerance_of(options, name)
  local usage = name .. ": the options must be {tolerance = a number from 0}"
  for key, value in entries(type(options) == "table" and options or { options }) do
    if key ~= "tolerance" or type(value) ~= "number" or value ~= math.abs(value) then
      error(usage, 0)
    end
  end
  return options and options.tolerance or 0
end

---@param value any
---@param name string
---@param role string
local function check_image(value, name, role)
  if not kinds.is_image(value) then
    error(("%s: argument '%s' must be an image, got %s"):format(name, role, errors.describe(value)), 0)
  end
end

---A `bit` for each sample. NaN equals only NaN.
---@param expected gpuimg.Image
---@param actual gpuimg.Image
---@param tolerance number
---@return gpuimg.Image
local function differing(expected, actual, tolerance)
  local same = expected:eq(actual):bor(expected:isnan():band(actual:isnan()))
  if tolerance > 0 then
    same = same:bor(expected:cast("f64"):absdiff(actual):le(tolerance))
  end
  return same:bnot()
end

---Named after the line of the spec that asserts, and numbered if that line fails again.
---@type table<string, integer>
local failures_at = {}

---@return string
local function picture_path()
  local level, frame = 1, debug.getinfo(1, "Sl")
  while frame and (not frame.source:find("^@") or frame.source:find("/luassert/")) do
    level = level + 1
    frame = debug.getinfo(level, "Sl")
  end
  local place = frame and frame.source:match("([^/@]*)$"):gsub("%.lua$", "") .. "-" .. frame.currentline or "image"
  failures_at[place] = (failures_at[place] or 0) + 1
  local folder = (os.getenv("GPUIMG_DIFFS") or ""):match(".+") or "out/diffs"
  return ("%s/%s%s.png"):format(folder, place, failures_at[place] > 1 and "-" .. failures_at[place] or "")
end

---@param expected gpuimg.Image
---@param wrong gpuimg.Image
---@return string sentence
local function write_picture(expected, wrong)
  local path = picture_path()
  local dimmed = (preview(expected, expected.width, expected.height):gray() / 2):cast("u8")
  local saved, message = pcall(gi.save, gi.where(wrong, RED, dimmed), path)
  return saved and "They are red in " .. path or "The picture of the difference was not written: " .. message
end

---@param values number|number[]
---@return number[]
local function as_list(values)
  return type(values) == "table" and values or { values }
end

---@param expected gpuimg.Image
---@param actual gpuimg.Image
---@param differ gpuimg.Image
---@return string
local function describe_difference(expected, actual, differ)
  local count, wrong = 0, differ:any()
  for _, in_channel in ipairs(as_list(differ:count())) do
    count = count + in_channel
  end
  local first = wrong:to_bytes():find("\1", 1, true) - 1
  local x, y, channel = first % wrong.width, math.floor(first / wrong.width), 1
  while as_list(differ:get(x, y))[channel] == 0 do
    channel = channel + 1
  end
  local format = expected.type == "f32" and "%.9g" or "%.17g"
  return ("%.0f of %.0f samples differ. The first is at x=%d, y=%d, channel %d: expected %s, got %s.\n%s"):format(
    count,
    differ.width * differ.height * differ.channels,
    x,
    y,
    channel - 1,
    format:format(as_list(expected:get(x, y))[channel]),
    format:format(as_list(actual:get(x, y))[channel]),
    write_picture(expected, wrong)
  )
end

---@param state table luassert's. Its `mod` is false under is_not.
---@param expected gpuimg.Image
---@param actual gpuimg.Image
---@param tolerance number
---@param context string
---@return boolean same
local function compare(state, expected, actual, tolerance, context)
  if tostring(expected) ~= tostring(actual) then
    state.failure_message = ("%sExpected %s; got %s."):format(context, tostring(expected), tostring(actual))
    return false
  end
  local differ = differing(expected:eval(), actual:eval(), tolerance):eval()
  local same = differ:any():count() == 0
  if same then
    state.failure_message = "Expected the images to differ."
  elseif state.mod then
    state.failure_message = context .. describe_difference(expected, actual, differ)
  end
  return same
end

---@param state table
---@param arguments any[]
---@return boolean
local function same_image(state, arguments)
  local expected, actual, options = unpack(arguments, 1, 3)
  check_image(expected, "same_image", "expected")
  check_image(actual, "same_image", "actual")
  return compare(state, expected, actual, tolerance_of(options, "same_image"), "")
end

---@param img gpuimg.Image
---@param path string
---@return gpuimg.Image reloaded From a file of the same format.
local function as_reloaded(img, path)
  local reserved = os.tmpname()
  local copy = reserved .. "-" .. path:match("[^/]*$")
  local done, result = pcall(function()
    img:save(copy)
    return gi.load(copy)
  end)
  os.remove(copy)
  os.remove(reserved)
  if not done then
    local cause = tostring(result):gsub(".*" .. copy:gsub("%p", "%%%0") .. ": ", "")
    error(("matches_golden: %s: %s"):format(path, cause), 0)
  end
  return result
end

---@param state table
---@param arguments any[]
---@return boolean
local function matches_golden(state, arguments)
  local path, actual, options = unpack(arguments, 1, 3)
  if type(path) ~= "string" then
    error("matches_golden: argument 'path' must be a path, got " .. errors.describe(path), 0)
  end
  check_image(actual, "matches_golden", "actual")
  local tolerance, reloaded = tolerance_of(options, "matches_golden"), as_reloaded(actual, path)
  if os.getenv("GPUIMG_UPDATE_GOLDEN") == "1" and state.mod then
    actual:save(path)
  end
  local file, cause = io.open(path)
  if not file then
    state.failure_message = ("There is no golden file (%s). GPUIMG_UPDATE_GOLDEN=1 writes it."):format(cause)
    return not state.mod -- Fails under is_not too.
  end
  file:close()
  local context = ("The image does not match %s; GPUIMG_UPDATE_GOLDEN=1 rewrites that.\n"):format(path)
  return compare(state, gi.load(path), reloaded, tolerance, context)
end

luassert:register("assertion", "same_image", same_image)
luassert:register("assertion", "matches_golden", matches_golden)

return luassert
