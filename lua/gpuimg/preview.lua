-- Any image as a picture that a person can see: `u8` RGB.
local gi = require "gpuimg"
local measure = require "gpuimg.measure"
local types = require "gpuimg.types"

local CHECKER_PIXELS = 8

---@param img gpuimg.Image
---@return gpuimg.Image colour One channel or three.
---@return gpuimg.Image? alpha From 0 to 1.
local function colour_and_alpha(img)
  local channels = img.channels
  local colour = img:extract((channels == 3 or channels == 4) and { 0, 1, 2 } or 0)
  if (channels == 2 or channels == 4) and (img.type == "u8" or img.type == "u16") then
    return colour, img:extract(channels - 1) / types.info[img.type].highest
  end
  return colour
end

---The values to draw as black and as white.
---@param colour gpuimg.Image
---@return number black
---@return number white
local function visible_range(colour)
  if colour.type == "bit" then
    return 0, 1
  end
  local low, high = measure.finite_range(colour)
  if colour.type == "u8" then
    return 0, high == 1 and 1 or 255
  elseif low < high then
    return low, high
  end
  return math.min(low, 0), high > 0 and high or 1
end

---@param img gpuimg.Image
---@param width integer
---@param height integer
---@return gpuimg.Image
local function resized(img, width, height)
  return img:resize(width, height, { method = width * height < img.width * img.height and "area" or "nearest" })
end

---@param width integer
---@param height integer
---@return gpuimg.Image
local function checkerboard(width, height)
  local x, y = gi.coords(width, height)
  local side = math.max(math.min(CHECKER_PIXELS, math.floor(width / 32)), 2)
  return gi.where((x % (2 * side)):lt(side):bxor((y % (2 * side)):lt(side)), 102, 153)
end

---@param img gpuimg.Image
---@param width integer
---@param height integer
---@param range? number[]
---@return gpuimg.Image picture
---@return number black
---@return number white
return function(img, width, height, range)
  local colour, alpha = colour_and_alpha(img:eval())
  local black, white = unpack(range or { visible_range(colour) })
  -- NaN becomes black before resizing could spread it.
  local picture = resized(colour:rescale("u8", { from = { black, white } }), width, height)
  if img.type == "bit" and not range then
    -- Thin lines and specks would fade as they shrink.
    local shares = resized(colour:cast("f32"), width, height)
    picture = shares:sqrt():rescale("u8", { from = { 0, select(2, visible_range(shares)) ^ 0.5 } })
  end
  if alpha then
    local opacity = resized(alpha, width, height)
    picture = (picture * opacity + checkerboard(width, height) * (1 - opacity)):cast("u8")
  end
  return picture:extract { "r", "g", "b" }, black, white
end
