-- Measuring labelled regions, in the tables of runtime/pixel/objects/regions.h. Labels are `i32` images.
local core = require "gpuimg.core"
local ffi = require "ffi"
local types = require "gpuimg.types"

---@class gpuimg.Region
---@field label integer
---@field area integer
---@field x integer
---@field y integer
---@field width integer
---@field height integer
---@field cx number
---@field cy number
---@field min? any A number, or a list of one per channel.
---@field max? any
---@field mean? any

local regions = {}

local FIRST_ROWS, GROWTH = 256, 4
local RECORDS = ffi.typeof("struct { double label, area, x, y, width, height, cx, cy, min, max, mean; } *")

---How many regions an image is known to have at most, which saves growing its table.
---@type table<gpuimg.Image, integer>
regions.bounds = setmetatable({}, { __mode = "k" })

---Waits for the device.
---@param labels gpuimg.Image
---@param intensity? gpuimg.Image One channel.
---@return gpuimg.Image table
---@return boolean floats
local function measure(labels, intensity)
  local floats = intensity ~= nil and types.info[intensity.type].float
  local inputs = { labels, intensity and core.cast(intensity, "f64") }
  local rows = FIRST_ROWS
  while rows <= (regions.bounds[labels] or 0) do
    rows = 2 * rows
  end
  while true do
    local measured = core.apply("measure_regions", inputs, { floats = floats }, core.region_size(), rows, 1, "u32")
    if core.get(measured, 0, 0) == 0 then
      regions.bounds[labels] = rows - 1
      return measured, floats
    end
    core.free(measured)
    rows = GROWTH * rows
  end
end

---@param r gpuimg.Region In C's memory.
---@param with_intensity boolean
---@return gpuimg.Region
local function as_table(r, with_intensity)
  -- stylua: ignore start
  if with_intensity then
    return { label = r.label, area = r.area, x = r.x, y = r.y, width = r.width, height = r.height, cx = r.cx, cy = r.cy,
      min = r.min, max = r.max, mean = r.mean }
  end
  return { label = r.label, area = r.area, x = r.x, y = r.y, width = r.width, height = r.height, cx = r.cx, cy = r.cy }
  -- stylua: ignore end
end

---Not a closure: compiled code would keep that, and so the list, alive.
---@param state {list: gpuimg.Region[], with_intensity: boolean}
---@param memory userdata
---@param count integer
local function append(state, memory, count)
  local list, length = state.list, #state.list
  local records = ffi.cast(RECORDS, memory) --[[@as table<integer, gpuimg.Region>]]
  for i = 1, count do
    list[length + i] = as_table(records[i - 1], state.with_intensity)
  end
end

---@param a gpuimg.Region
---@param b gpuimg.Region
---@return boolean
local function by_label(a, b)
  return a.label < b.label
end

---@param labels gpuimg.Image
---@param intensity? gpuimg.Image One channel.
---@return gpuimg.Region[]
local function sorted_records(labels, intensity)
  local list, measured, floats = {}, measure(labels, intensity)
  core.visit_regions(measured, floats, append, { list = list, with_intensity = intensity ~= nil })
  core.free(measured)
  for i = 2, #list do
    if by_label(list[i], list[i - 1]) then
      table.sort(list, by_label)
      break
    end
  end
  return list
end

---@param labels gpuimg.Image
---@param intensity? gpuimg.Image
---@return gpuimg.Region[]
function regions.list(labels, intensity)
  if not intensity or intensity.channels == 1 then
    return sorted_records(labels, intensity)
  end
  local records = sorted_records(labels)
  for _, record in ipairs(records) do
    record.min, record.max, record.mean = {}, {}, {}
  end
  for c = 1, intensity.channels do
    for i, own in ipairs(sorted_records(labels, intensity:extract(c - 1))) do
      records[i].min[c], records[i].max[c], records[i].mean[c] = own.min, own.max, own.mean
    end
  end
  return records
end

---The labels, with 0 for the regions that do not pass.
---@param labels gpuimg.Image
---@param sieve table<string, integer|boolean> `min_area` or `clear_border`.
---@return gpuimg.Image
function regions.sift(labels, sieve)
  local measured = measure(labels)
  local kept = core.apply("sift_regions", { labels, measured }, sieve)
  core.free(measured)
  regions.bounds[kept] = regions.bounds[labels]
  return kept
end

return regions
