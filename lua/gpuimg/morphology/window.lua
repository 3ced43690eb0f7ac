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
  return {
    left = math.max(bounds.left, -across),
    right = math.min(bounds.right, across),
    top = math.max(bounds.top, -down),
    bottom = math.min(bounds.bottom, down),
  }
end

---@param runs fun(y: integer): integer[]
---@param bounds gpuimg.Bounds
---@param area gpuimg.Area
---@return integer[][] chords Within the bounds.
---@return boolean holds_anchor
local function chords_of(runs, bounds, area)
  local chords, holds_anchor = {}, false
  for y = bounds.top, bounds.bottom do
    local row = runs(y)
    for i = 1, #row, 2 do
      local first, last = math.max(row[i], bounds.left), math.min(row[i + 1], bounds.right)
      chords[#chords + 1] = first <= last and { area.x + first, area.y + y, last - first + 1 } or nil
      holds_anchor = holds_anchor or y == 0 and first <= 0 and last >= 0
    end
  end
  return chords, holds_anchor
end

---@param img gpuimg.Image
---@param runs fun(y: integer): integer[]
---@param bounds gpuimg.Bounds
---@param dilate boolean
---@param area gpuimg.Area
---@return gpuimg.Image
local function over_runs(img, runs, bounds, dilate, area)
  local width, height, channels, name = core.shape(img)
  local chords, holds_anchor = chords_of(runs, bounds, area)
  local extreme = types.info[name][dilate and "lowest" or "highest"]
  if #chords == 0 then
    return core.constant(area.width, area.height, channels, name, extreme)
  end
  local result = passes.chords(img, chords, dilate, area)
  if holds_anchor or not types.info[name].float then
    return result
  end
  -- The passes do not tell an empty window from one full of NaN.
  local lands = passes.chords(core.constant(width, height, 1, "bit", 1), chords, true, area)
  return pixel.select(lands, name, result, extreme)
end

---@param img gpuimg.Image
---@param cells gpuimg.Element
---@param dilate boolean
---@param border? gpuimg.Border
---@return gpuimg.Image
return function(img, cells, dilate, border)
  local width, height, channels, name = core.shape(img)
  cells = dilate and element.mirrored(cells) or cells
  local area, bounds = { x = 0, y = 0, width = width, height = height }, clipped(cells, width - 1, height - 1)
  if border then
    -- A rectangle that reaches two images away has seen all that any border has to show.
    bounds = cells.runs and cells or clipped(cells, 2 * width, 2 * height)
    area.x, area.y = -bounds.left, -bounds.top
    img = core.view(
      img,
      bounds.left,
      bounds.top,
      width + bounds.right - bounds.left,
      height + bounds.bottom - bounds.top,
      border
    )
  end
  if name == "bit" and channels > pixel.NARROW_CHANNELS then
    img = core.cast(img, "u8") -- A pixel's neighbours are too many words away.
  end
  if cells.runs then
    img = over_runs(img, cells.runs, bounds, dilate, area)
  elseif bounds.left < bounds.right or bounds.top < bounds.bottom then
    img = passes.rectangle(img, bounds, dilate, area)
  end
  return channels > pixel.NARROW_CHANNELS and core.cast(img, name) or img
end
