-- Weighted sums and means over a window. Results may have any type but `bit`.
local core = require "gpuimg.core"
local geometry = require "gpuimg.geometry"
local matrix = require "gpuimg.matrix"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"

local linear = {}

-- What the kernels of convolve_tile, box and row_sums can hold on any GPU.
local TILE_WEIGHTS, TILE_BYTES, STRIP_SAMPLES = 256, 64 * 1024, 3584
-- Up to this width plus height, a box of floats adds its samples one by one, in one pass.
local SHORT_SIDES = 40
-- The same for its columns alone: column_sums takes sixteen rows at a time.
local FEW_ROWS = 12

---The image with the pixels around it that a window reads.
---@param img gpuimg.Image
---@param width integer
---@param height integer
---@param border gpuimg.Border
---@return gpuimg.Image
function linear.bordered(img, width, height, border)
  local left, top = math.floor(width / 2), math.floor(height / 2)
  return pixel.unpacked(pixel.pad(img, left, top, width - 1 - left, height - 1 - top, border))
end

---@param img gpuimg.Image
---@param width integer
---@param height integer
---@param weights integer How many there are.
---@return boolean
local function fits_tile(img, width, height, weights)
  local channels, size = img.channels, types.info[types.arithmetic(img)].bits / 8
  local row = 512 + ((width - 1) * channels + 12) * size
  return channels <= pixel.NARROW_CHANNELS and weights <= TILE_WEIGHTS and (height + 7) * row <= TILE_BYTES
end

---@param operation string
---@param source gpuimg.Image With its border.
---@param parameters table `weights`, `width` and maybe `down`.
---@param name gpuimg.Type
---@return gpuimg.Image
local function weigh(operation, source, parameters, name)
  local width, height, channels = core.shape(source)
  local rows = parameters.down and #parameters.down or #parameters.weights / parameters.width
  return core.apply(operation, { source }, parameters, width - parameters.width + 1, height - rows + 1, channels, name)
end

---@param img gpuimg.Image
---@param rows number[][]
---@param border gpuimg.Border
---@return gpuimg.Image
function linear.convolve(img, rows, border)
  local width, height = #rows[1], #rows
  local tiled = fits_tile(img, width, height, width * height)
  return weigh(
    tiled and "convolve_tile" or "convolve_columns",
    linear.bordered(img, width, height, border),
    { weights = matrix.flat(rows, not tiled), width = width },
    types.arithmetic(img)
  )
end

---@param img gpuimg.Image
---@param across number[]
---@param down number[]
---@param border gpuimg.Border
---@param name gpuimg.Type
---@return gpuimg.Image
function linear.separable(img, across, down, border, name)
  if fits_tile(img, #across, #down, #across + #down) then
    local source = linear.bordered(img, #across, #down, border)
    return weigh("convolve_tile", source, { weights = across, width = #across, down = down }, name)
  end
  local sums
  if fits_tile(img, #across, 1, #across) then
    sums = linear.convolve(img, { across }, border)
  else
    local turned = linear.bordered(geometry.transpose(img), 1, #across, border)
    sums = geometry.transpose(weigh("convolve_columns", turned, { weights = across, width = 1 }, types.arithmetic(img)))
  end
  if type(border) == "number" then
    local total = 0
    for _, weight in ipairs(across) do
      total = total + weight
    end
    border = core.cast_number(border, img.type) * total
  end
  return weigh("convolve_columns", linear.bordered(sums, 1, #down, border), { weights = down, width = 1 }, name)
end

---The latest Gaussian's weights, which a loop over images asks for again.
local bell, bell_sigma = {}, nil

---@param img gpuimg.Image
---@param sigma number
---@param radius integer
---@param border gpuimg.Border
---@param name gpuimg.Type
---@return gpuimg.Image
function linear.gaussian(img, sigma, radius, border, name)
  if sigma ~= bell_sigma or #bell ~= 2 * radius + 1 then
    local weights, total = {}, 0
    for x = -radius, radius do
      weights[#weights + 1] = x == 0 and 1 or math.exp(-(x / sigma) ^ 2 / 2)
      total = total + weights[#weights]
    end
    for i, weight in ipairs(weights) do
      weights[i] = weight / total
    end
    bell, bell_sigma = weights, sigma
  end
  return linear.separable(img, bell, bell, border, name)
end

---Lists of ones, by their length.
---@type number[][]
local ONES = { { 1 } }
for count = 2, SHORT_SIDES do
  ONES[count] = { 1, unpack(ONES[count - 1]) }
end

---@param img gpuimg.Image
---@param width integer
---@param height integer
---@param border gpuimg.Border
---@param name gpuimg.Type
---@return gpuimg.Image
local function box_of_integers(img, width, height, border, name)
  local columns, rows, channels, own = core.shape(img)
  local wraps = border == "wrap" -- The other end of a row is not in a block's strip.
  local parameters = { left = wraps and 0 or -math.floor(width / 2), width = width, height = height }
  local source = linear.bordered(img, wraps and width or 1, height, border)
  geometry.with_border(parameters, wraps and 0 or border, own)
  return core.apply("box", { source }, parameters, columns, rows, channels, name)
end

---@param img gpuimg.Image Of floats.
---@param height integer
---@param divisor number
---@param border gpuimg.Border
---@return gpuimg.Image
local function column_sums(img, height, divisor, border)
  local source = linear.bordered(img, 1, height, border)
  if height <= FEW_ROWS then
    return weigh("convolve_columns", source, { weights = ONES[height], width = 1 }, img.type) / divisor
  end
  return core.apply("column_sums", { source }, { height = height, divisor = divisor }, core.shape(img))
end

---@param img gpuimg.Image
---@param width integer
---@param border gpuimg.Border
---@param real gpuimg.Type
---@return gpuimg.Image
local function row_sums(img, width, border, real)
  if width == 1 then
    return core.cast(img, real)
  elseif width * img.channels > STRIP_SAMPLES then
    return geometry.transpose(column_sums(core.cast(geometry.transpose(img), real), width, 1, border))
  end
  local source = linear.bordered(core.cast(img, real), width, 1, border)
  return core.apply("row_sums", { source }, {}, img.width, img.height, img.channels, real)
end

---@param img gpuimg.Image
---@param width integer
---@param height integer
---@param border gpuimg.Border
---@param name gpuimg.Type The image's, or a float.
---@return gpuimg.Image
function linear.box(img, width, height, border, name)
  local _, _, channels, own = core.shape(img)
  local float, area = types.info[own].float, width * height
  if area == 1 then
    return core.cast(img, name)
  elseif not float and channels <= pixel.NARROW_CHANNELS and width * channels <= STRIP_SAMPLES then
    return box_of_integers(img, width, height, border, name)
  elseif float and width + height <= SHORT_SIDES and fits_tile(img, width, height, width + height) then
    return core.cast(linear.separable(img, ONES[width], ONES[height], border, own) / area, name)
  end
  local constant = type(border) == "number" and core.cast_number(border, own)
  local sums = row_sums(img, width, constant or border, float and own or "f64")
  return core.cast(column_sums(sums, height, area, constant and constant * width or border), name)
end

return linear
