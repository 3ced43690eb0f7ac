-- One erosion or dilation, with its border.
local core = require "gpuimg.core"
local element = require "gpuimg.morphology.element"
local passes = require "gpuimg.morphology.passes"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"

---@param bounds gpuimg.Bounds
---@param across integer
---@param down integer
---@return gpuimg.Bounds
local function clipped(bounds, across, down)
  if math.max(-bounds.left, bounds.right) <= across and math.max(-bounds.top, bounds.bottom) <= down then
    return bounds
  end
  return {
    left = math.max(bounds.left, -across),
    right = math.min(bounds.right, across),
    top = math.max(bounds.top, -down),
    bottom = math.min(bounds.bottom, down),
  }
end

---Whether the border shows each window only pixels that it covers anyway.
---@param cells gpuimg.Element
---@param border gpuimg.Border
---@return boolean
local function adds_nothing(cells, border)
  local centred = cells.left == -cells.right and cells.top == -cells.bottom
  return (cells.solid or not cells.runs) and (border == "replicate" or border == "reflect" and centred)
end

---@param cells gpuimg.Element
---@param bounds gpuimg.Bounds
---@param origin_x integer Where the first result lies in the input.
---@param origin_y integer
---@return integer[][] chords Within the bounds.
---@return boolean holds_anchor
local function chords_of(cells, bounds, origin_x, origin_y)
  local whole = bounds == cells and origin_x == 0 and origin_y == 0
  if whole and cells.chords then
    return cells.chords, cells.holds_anchor
  end
  local chords, holds_anchor = {}, false
  for y = bounds.top, bounds.bottom do
    local row = cells.runs(y)
    for i = 1, #row, 2 do
      local first, last = math.max(row[i], bounds.left), math.min(row[i + 1], bounds.right)
      chords[#chords + 1] = first <= last and { origin_x + first, origin_y + y, last - first + 1 } or nil
      holds_anchor = holds_anchor or y == 0 and first <= 0 and last >= 0
    end
  end
  if whole then
    cells.chords, cells.holds_anchor = chords, holds_anchor
  end
  return chords, holds_anchor
end

---@param img gpuimg.Image
---@param dilate boolean
---@param width integer Of the result.
---@param height integer
---@param chords integer[][]
---@param never_empty boolean
---@return gpuimg.Image
local function over_chords(img, dilate, width, height, chords, never_empty)
  local from_width, from_height, channels, name = core.shape(img)
  local extreme = types.info[name][dilate and "lowest" or "highest"]
  if #chords == 0 then
    return core.constant(width, height, channels, name, extreme)
  end
  local result = passes.chords(img, dilate, chords, width, height)
  if never_empty or not types.info[name].float then
    return result
  end
  -- The passes do not tell an empty window from one full of NaN.
  local lands = passes.chords(core.constant(from_width, from_height, 1, "bit", 1), true, chords, width, height)
  return pixel.select(lands, name, result, extreme)
end

---Takes a number into those of an integer image's results whose window leaves the image.
---@param img gpuimg.Image
---@param bounds gpuimg.Bounds Of a solid element.
---@param dilate boolean
---@param border number
---@return gpuimg.Image
local function framed(img, bounds, dilate, border)
  local width, height, channels, name = core.shape(img)
  local neutral, value = types.info[name][dilate and "lowest" or "highest"], core.cast_number(border, name)
  if value == neutral then
    return img
  end
  local columns, rows = width + bounds.left - bounds.right, height + bounds.top - bounds.bottom
  local middle = columns > 0 and rows > 0 and core.constant(columns, rows, channels, name, neutral)
  local frame = middle and pixel.view(middle, bounds.left, bounds.top, width, height, value) or value
  return core.formula(dilate and "maximum" or "minimum", name, img, frame)
end

---@param img gpuimg.Image
---@param cells gpuimg.Element
---@param dilate boolean
---@param border? gpuimg.Border
---@return gpuimg.Image
local function window(img, cells, dilate, border)
  local width, height, channels, name = core.shape(img)
  if type(border) == "number" and (cells.solid or not cells.runs) and not types.info[name].float then
    return framed(window(img, cells, dilate), dilate and element.mirrored(cells) or cells, dilate, border)
  end
  cells = dilate and element.mirrored(cells) or cells
  local x, y, bounds = 0, 0, clipped(cells, width - 1, height - 1)
  if border and not adds_nothing(cells, border) then
    -- A solid element that reaches two images away has seen all that any border has to show.
    bounds = (cells.solid or not cells.runs) and clipped(cells, 2 * width, 2 * height) or cells
    -- The copy is quickest if the image starts on a multiple of 16 samples.
    x, y = -math.floor(bounds.left / 16) * 16, -bounds.top
    img = pixel.pad(img, x, y, bounds.right, bounds.bottom, border)
  end
  if name == "bit" and channels > pixel.NARROW_CHANNELS then
    img = core.cast(img, "u8") -- A pixel's neighbours are too many words away.
  end
  local columns, rows = bounds.right - bounds.left + 1, bounds.bottom - bounds.top + 1
  if cells.cross and math.max(columns, rows) > passes.MAX_CHORD_REACH then
    local across = passes.rectangle(img, dilate, x + bounds.left, y, columns, 1, width, height)
    img = passes.both(passes.rectangle(img, dilate, x, y + bounds.top, 1, rows, width, height), across, dilate)
  elseif cells.runs then
    img = over_chords(img, dilate, width, height, chords_of(cells, bounds, x, y))
  elseif columns * rows > 1 then
    img = passes.rectangle(img, dilate, x + bounds.left, y + bounds.top, columns, rows, width, height)
  end
  return channels > pixel.NARROW_CHANNELS and core.cast(img, name) or img
end

return window
