-- Splits an erosion or a dilation into passes that the kernels can take (runtime/ops/morphology/pass.h).
-- Here both take the extreme of img(p + cell), and ignore what lies outside.
local core = require "gpuimg.core"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"

local passes = {}

-- What one kernel's tile has room for.
local MAX_SIDE, MAX_HALO_BYTES, MAX_HALO_BITS = 127, 512, 512
local MAX_BOXES, MAX_CHORD_REACH = 96, 32
passes.MAX_CHORD_REACH = MAX_CHORD_REACH
-- Each small element costs a compile, and a loop over sizes can afford some sixteen. Disks grow two pixels at a time.
local MAX_SMALL_REACH, MAX_ROUND_REACH, MAX_SMALL_HALO_BYTES = 16, 30, 192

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

---The extreme over a rectangle, whose rows must hold or touch the row of each result.
---@param img gpuimg.Image
---@param dilate boolean
---@param x integer Where the rectangle of the first result starts.
---@param y integer
---@param columns integer
---@param rows integer
---@param width integer Of the result.
---@param height integer
---@return gpuimg.Image
function passes.rectangle(img, dilate, x, y, columns, rows, width, height)
  local from_width, from_height, channels, name = core.shape(img)
  local operation, wide = name == "bit" and "erode_bits" or "erode_rect", channels > pixel.NARROW_CHANNELS
  local halo = name == "bit" and MAX_HALO_BITS or MAX_HALO_BYTES / math.max(types.info[name].bits / 8, 2)
  local widest = math.min(math.max(math.floor(halo / channels) + 1, 15), MAX_SIDE)
  if rows <= MAX_SIDE and columns <= (wide and 1 or widest) then
    return core.erode(operation, img, nil, dilate, width, height, 1, x, y, columns, rows)
  end

  local across = axis_passes(x, columns, from_width, width, widest)
  local down = axis_passes(y, rows, from_height, height, MAX_SIDE)
  local row = wide and { count = 1, offset = 0, size = from_width } or table.remove(across, 1)
  local column = table.remove(down, 1)
  if not wide or rows > 1 or y ~= 0 or from_height ~= height then
    img = core.erode(
      operation,
      img,
      nil,
      dilate,
      row.size,
      column.size,
      1,
      row.offset,
      column.offset,
      row.count,
      column.count
    )
  end
  for _, pass in ipairs(across) do
    img = core.erode("erode_line", img, nil, dilate, pass.size, column.size, pass.step, pass.offset, 0, pass.count, 1)
  end
  for _, pass in ipairs(down) do
    img = core.erode("erode_line", img, nil, dilate, width, pass.size, pass.step, 0, pass.offset, 1, pass.count)
  end
  return img
end

---Deals chords, which come row by row, into groups that each fit a tile's halo.
---@param chords integer[][] x, y and length of each.
---@param reach integer Across.
---@param down integer
---@return {boxes: integer[]}[]
local function patches_of(chords, reach, down)
  local patches, first_open = {}, 1
  for _, chord in ipairs(chords) do
    local left, y, right, chosen = chord[1], chord[2], chord[1] + chord[3] - 1, nil
    while patches[first_open] and y - patches[first_open].top > down do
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

---All the chords as boxes, if they make a small element.
---@param chords integer[][]
---@param widest number The most reach across.
---@return integer[]?
local function small_boxes(chords, widest)
  local boxes, left, right = {}, math.huge, -math.huge
  if #chords > MAX_BOXES then
    return nil
  end
  for i, chord in ipairs(chords) do
    left, right = math.min(left, chord[1]), math.max(right, chord[1] + chord[3] - 1)
    boxes[4 * i - 3], boxes[4 * i - 2], boxes[4 * i - 1], boxes[4 * i] = chord[1], chord[2], chord[3], 1
  end
  local across, down = right - left, chords[#chords][2] - chords[1][2]
  local round = across == down and across % 2 == 0 and #chords == down + 1
  return across <= widest and math.max(across, down) <= (round and MAX_ROUND_REACH or MAX_SMALL_REACH) and boxes or nil
end

---@class gpuimg.Level
---@field length integer Of the horizontal line that the image is first put under.
---@field left integer Where that result starts.
---@field patches {boxes: integer[]}[] A pass each.

---@param chords integer[][]
---@param channels integer
---@param name gpuimg.Type
---@return {operation: string, levels: gpuimg.Level[]}
local function plan_for(chords, channels, name)
  local bytes = types.info[name].bits / 8
  local small = name ~= "bit" and small_boxes(chords, MAX_SMALL_HALO_BYTES / math.max(bytes, 2) / channels)
  if small then
    return { operation = "erode_small", levels = { { length = 1, left = 0, patches = { { boxes = small } } } } }
  end
  local halo = name == "bit" and MAX_HALO_BITS or MAX_HALO_BYTES / math.max(bytes, 4)
  local across, down = name == "bit" and 128 or MAX_CHORD_REACH, MAX_CHORD_REACH
  if name ~= "bit" and name ~= "f64" then -- Their keys leave a tile more room.
    across, down = 64, channels == 1 and 64 or 48
  end
  local reach, levels = math.min(math.floor(halo / channels), across), {}
  for i, level in ipairs(levels_of(chords, reach + 1)) do
    local left = level.length > 1 and level.left or 0
    for _, chord in ipairs(level.chords) do
      chord[1] = chord[1] - left
    end
    levels[i] = { length = level.length, left = left, patches = patches_of(level.chords, reach, down) }
  end
  return { operation = name == "bit" and "erode_bits" or "erode_chords", levels = levels }
end

---By list of chords, then by layout: planning takes longer than a kernel on a mask.
local plans = setmetatable({}, { __mode = "k" })

---The extreme over horizontal runs of cells. Where none lands inside, a float result is NaN.
---@param img gpuimg.Image
---@param dilate boolean
---@param chords integer[][] x, y and length of each, row by row, for the first result.
---@param width integer Of the result.
---@param height integer
---@return gpuimg.Image
function passes.chords(img, dilate, chords, width, height)
  local from_width, from_height, channels, name = core.shape(img)
  local known, layout, result = plans[chords] or {}, channels .. name, nil
  local plan = known[layout] or plan_for(chords, channels, name)
  plans[chords], known[layout] = known, plan
  for _, level in ipairs(plan.levels) do
    local source = img
    if level.length > 1 then
      source = passes.rectangle(img, dilate, level.left, 0, level.length, 1, from_width - level.left, from_height)
    end
    for _, patch in ipairs(level.patches) do
      result = core.erode(plan.operation, source, result, dilate, width, height, 1, unpack(patch.boxes))
    end
  end
  return result --[[@as gpuimg.Image]]
end

---The extreme of two passes' results.
---@param img gpuimg.Image
---@param earlier gpuimg.Image
---@param dilate boolean
---@return gpuimg.Image
function passes.both(img, earlier, dilate)
  local width, height, _, name = core.shape(img)
  return core.erode(
    name == "bit" and "erode_bits" or "erode_chords",
    img,
    earlier,
    dilate,
    width,
    height,
    1,
    0,
    0,
    1,
    1
  )
end

return passes
