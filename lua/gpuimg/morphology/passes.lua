-- Splits an erosion or a dilation into passes that the kernels can take (runtime/ops/morphology/window.h).
-- Here both take the extreme of img(p + cell), and ignore what lies outside.
local core = require "gpuimg.core"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"

local passes = {}

-- What one kernel's tile has room for.
local MAX_SIDE, MAX_HALO_BYTES, MAX_HALO_BITS = 127, 512, 512
local MAX_STAGES, MAX_BOXES, MAX_CHORD_REACH = 8, 96, 32
-- Past this many rows of halo, a second kernel is cheaper than a second stage.
local MAX_CHAINED_REACH = 64

---A result's size, and where its first pixel lies in the input.
---@class gpuimg.Area
---@field x integer
---@field y integer
---@field width integer
---@field height integer

---@param operation string
---@param inputs gpuimg.Image[]
---@param parameters table
---@param area gpuimg.Area
---@return gpuimg.Image
local function apply(operation, inputs, parameters, area)
  local _, _, channels, name = core.shape(inputs[1])
  return core.apply(operation, inputs, parameters, area.width, area.height, channels, name)
end

---Rows or columns that the stages need around a tile.
---@param parameters table<string, number[]>
---@return number
local function total_reach(parameters)
  local boxes, total, first = parameters.boxes, 0, 1
  for s = 1, #parameters.stages, 2 do
    local low, high, last = math.huge, -math.huge, first + 4 * parameters.stages[s] - 1
    for i = first, last, 4 do
      low = math.min(low, boxes[i], boxes[i + 1])
      high = math.max(high, boxes[i] + boxes[i + 2], boxes[i + 1] + boxes[i + 3])
    end
    total, first = total + high - low - 1, last + 1
  end
  return total
end

---Adds a stage to the pending kernel that makes `img`, if it has room.
---@param img gpuimg.Image
---@param boxes integer[]
---@param dilate integer
---@param area gpuimg.Area
---@return gpuimg.Image?
local function chained(img, boxes, dilate, area)
  local inputs, parameters = core.recipe(img, "erode_bits")
  if not inputs or inputs[2] or #parameters.stages >= 2 * MAX_STAGES or #parameters.boxes + #boxes > 4 * MAX_BOXES then
    return nil
  end
  local width, height = core.shape(img)
  local source_width, source_height = core.shape(inputs[1])
  table.move(boxes, 1, #boxes, #parameters.boxes + 1, parameters.boxes)
  table.move({ #boxes / 4, dilate }, 1, 2, #parameters.stages + 1, parameters.stages)
  local fits = width == source_width and height == source_height and total_reach(parameters) <= MAX_CHAINED_REACH
  return fits and apply("erode_bits", inputs, parameters, area) or nil
end

---One kernel's worth of boxes, folded into `earlier` if there is one.
---@param operation string
---@param img gpuimg.Image
---@param boxes integer[]
---@param dilate boolean
---@param area gpuimg.Area
---@param earlier? gpuimg.Image
---@return gpuimg.Image
local function tile_pass(operation, img, boxes, dilate, area, earlier)
  local flag, bits = dilate and 1 or 0, types.of(img) == "bit"
  return bits and not earlier and chained(img, boxes, flag, area)
    or apply(
      bits and "erode_bits" or operation,
      { img, earlier },
      { boxes = boxes, stages = { #boxes / 4, flag } },
      area
    )
end

---A run of `length` cells as a short run and then periodic ones: {count, step} of each.
---@param length integer
---@param longest integer For the first.
---@return integer[][]
local function factors(length, longest)
  local list, step = {}, 1
  while length > longest do
    local radix = math.min(32, 2 ^ math.floor(math.log(longest + 1.5, 2) - 1))
    list[#list + 1] = { radix + length % radix, step }
    length, step, longest = math.floor(length / radix), step * radix, MAX_SIDE
  end
  list[#list + 1] = { length, step }
  return list
end

---@class gpuimg.AxisPass
---@field count integer
---@field step integer
---@field offset integer Of the first cell, in the pass's input.
---@field size integer Of its result.

---The passes along one axis. Those before the last reach out as far as a later one will look and find anything.
---@param first integer The first cell of the first result.
---@param length integer
---@param from integer The input's size.
---@param to integer The result's.
---@param longest integer
---@return gpuimg.AxisPass[]
local function axis_passes(first, length, from, to, longest)
  local list, result, origin, covered = factors(length, longest), {}, 0, 1
  for i, factor in ipairs(list) do
    covered = covered + (factor[1] - 1) * factor[2]
    local start, size = first, to
    if list[i + 1] then
      -- Whole cells of the kernel are dropped, so that its loads stay aligned.
      start = first + math.max(math.floor((1 - covered - first) / 32), 0) * 32
      size = math.min(from, first + to + length - covered) - start
    end
    result[i], origin = { count = factor[1], step = factor[2], offset = start - origin, size = size }, start
  end
  return result
end

---The extreme over a rectangle. Its rows must hold or touch the row of each result.
---@param img gpuimg.Image
---@param bounds gpuimg.Bounds
---@param dilate boolean
---@param area gpuimg.Area
---@return gpuimg.Image
function passes.rectangle(img, bounds, dilate, area)
  local width, height, channels, name = core.shape(img)
  local x, columns = area.x + bounds.left, bounds.right - bounds.left + 1
  local y, rows = area.y + bounds.top, bounds.bottom - bounds.top + 1
  local halo = name == "bit" and MAX_HALO_BITS or MAX_HALO_BYTES / math.max(types.info[name].bits / 8, 2)
  local widest, wide =
    math.min(math.max(math.floor(halo / channels) + 1, 15), MAX_SIDE), channels > pixel.NARROW_CHANNELS
  if rows <= MAX_SIDE and columns <= (wide and 1 or widest) then
    return tile_pass("erode_rect", img, { x, y, columns, rows }, dilate, area)
  end

  local across, down =
    axis_passes(x, columns, width, area.width, widest), axis_passes(y, rows, height, area.height, MAX_SIDE)
  local first = wide and { count = 1, offset = 0, size = width } or table.remove(across, 1)
  local size, stages = { width = first.size, height = down[1].size }, { 1, dilate and 1 or 0 }
  if not wide or rows > 1 or y ~= 0 or height ~= area.height then
    img = tile_pass("erode_rect", img, { first.offset, down[1].offset, first.count, down[1].count }, dilate, size)
  end
  for _, pass in ipairs(across) do
    size.width = pass.size
    img = apply(
      "erode_line",
      { img },
      { boxes = { pass.offset, 0, pass.count, 1 }, stages = stages, step_x = pass.step },
      size
    )
  end
  for _, pass in ipairs { unpack(down, 2) } do
    size.height = pass.size
    img = apply(
      "erode_line",
      { img },
      { boxes = { 0, pass.offset, 1, pass.count }, stages = stages, step_y = pass.step },
      size
    )
  end
  return img
end

---Deals chords, which come row by row, into groups that each fit a tile's halo.
---@param chords integer[][] x, y and length of each.
---@param reach integer Across.
---@return {boxes: integer[]}[]
local function patches_of(chords, reach)
  local patches, first_open = {}, 1
  for _, chord in ipairs(chords) do
    local left, y, right, chosen = chord[1], chord[2], chord[1] + chord[3] - 1, nil
    while patches[first_open] and y - patches[first_open].top > MAX_CHORD_REACH do
      first_open = first_open + 1
    end
    for i = #patches, first_open, -1 do
      local patch = patches[i]
      if #patch.boxes < 4 * MAX_BOXES and math.max(patch.right, right) - math.min(patch.left, left) <= reach then
        chosen = patch
        break
      end
    end
    if not chosen then
      chosen = { left = left, right = right, top = y, boxes = {} }
      patches[#patches + 1] = chosen
    end
    chosen.left, chosen.right = math.min(chosen.left, left), math.max(chosen.right, right)
    table.move({ left, y, chord[3], 1 }, 1, 4, #chosen.boxes + 1, chosen.boxes)
  end
  return patches
end

---A chord too long for a tile is two points of the image under a horizontal line of over half its length.
---@param chords integer[][]
---@param longest integer
---@return {length: integer, left: number, chords: integer[][]}[] levels Each line, and what to take from under it.
local function levels_of(chords, longest)
  local lengths = {}
  for i, chord in ipairs(chords) do
    lengths[i] = chord[3]
  end
  table.sort(lengths)
  local levels, level_of = { { length = 1, left = 0, chords = {} } }, {}
  for _, length in ipairs(lengths) do
    if length > longest and (#levels == 1 or length > 2 * levels[#levels].length) then
      levels[#levels + 1] = { length = length, left = 0, chords = {} }
    end
    level_of[length] = levels[#levels]
  end
  for _, chord in ipairs(chords) do
    local x, y, level = chord[1], chord[2], level_of[chord[3]]
    local rest = chord[3] - level.length
    level.left = math.max(math.min(level.left, x), 1 - level.length)
    if rest < longest then
      table.insert(level.chords, { x, y, rest + 1 })
    else
      table.move({ { x, y, 1 }, { x + rest, y, 1 } }, 1, 2, #level.chords + 1, level.chords)
    end
  end
  return levels
end

---The extreme over horizontal runs of cells. Where none lands inside, a float result is NaN.
---@param img gpuimg.Image
---@param chords integer[][] x, y and length of each, row by row, for the first result.
---@param dilate boolean
---@param area gpuimg.Area
---@return gpuimg.Image
function passes.chords(img, chords, dilate, area)
  local width, height, channels, name = core.shape(img)
  local halo = name == "bit" and MAX_HALO_BITS or MAX_HALO_BYTES / math.max(types.info[name].bits / 8, 4)
  local reach, result = math.min(math.floor(halo / channels), name == "bit" and 128 or MAX_CHORD_REACH), nil
  for _, level in ipairs(levels_of(chords, reach + 1)) do
    local source = img
    if level.length > 1 then
      local line = { left = 0, right = level.length - 1, top = 0, bottom = 0 }
      source =
        passes.rectangle(img, line, dilate, { x = level.left, y = 0, width = width - level.left, height = height })
      for _, chord in ipairs(level.chords) do
        chord[1] = chord[1] - level.left
      end
    end
    for _, patch in ipairs(patches_of(level.chords, reach)) do
      result = tile_pass("erode_chords", source, patch.boxes, dilate, area, result)
    end
  end
  return result --[[@as gpuimg.Image]]
end

return passes
