-- Replacing samples by the entries of a table.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local measure = require "gpuimg.measure"
local palettes = require "gpuimg.palettes"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Colour")

---@param img gpuimg.Image Of integers.
---@param entries gpuimg.Image One row.
---@return gpuimg.Image
local function look_up(img, entries)
  local width, height, channels, name = core.shape(img)
  if channels > 1 and entries.channels > 1 and channels ~= entries.channels then
    errors.raise("an entry must be a number or have the image's %d channels, got %d", channels, entries.channels)
  end
  local index_type, entry_type = name == "bit" and "u8" or name, entries.type == "bit" and "u8" or entries.type
  local indices = core.cast(img, index_type)
  if entries.channels > math.max(channels, pixel.NARROW_CHANNELS) then
    indices = core.formula("bor", index_type, indices, core.constant(width, height, entries.channels, index_type, 0))
  end
  local inputs = { indices, pixel.unpacked(entries) }
  local found = core.apply("lookup", inputs, {}, width, height, math.max(channels, entries.channels), entry_type)
  return core.cast(found, entries.type)
end

---@param list (number|number[])[]
---@return gpuimg.Type
local function type_for(list)
  local numbers = {}
  for _, entry in ipairs(list) do
    for _, value in ipairs(type(entry) == "table" and entry or { entry }) do
      numbers[#numbers + 1] = value
    end
  end
  return types.common(numbers)
end

---Checking and uploading a table take longer than looking up a frame, so a table lasts until the next collection.
---@type table<table|string, {list: table?, [string]: gpuimg.Image}> By the user's list or the palette's name.
local recent = setmetatable({}, { __mode = "v" })

---@param kept number|table
---@param given any
---@return boolean
local function is_unchanged(kept, given)
  if type(kept) == "number" then
    return kept == given and (kept ~= 0 or 1 / kept == 1 / given)
  elseif type(given) ~= "table" or #kept ~= #given then
    return false
  end
  for i = 1, #kept do
    if not is_unchanged(kept[i], given[i]) then
      return false
    end
  end
  return true
end

local any_list =
  kinds.list("a list, counted from 1, of numbers or of lists of one number per channel", kinds.pixel, 1, 2 ^ 24)

---Arrives as an item of `recent`.
---@type gpuimg.Kind
local remembered_list = {
  expects = any_list.expects,
  annotation = any_list.annotation,
  accept = function(value)
    local known = recent[value]
    if not (known and known.list and is_unchanged(known.list, value)) then
      local list = any_list.accept(value)
      known = list and { list = list }
      if known then
        recent[value] = known
      end
    end
    return known
  end,
}

---@param list (number|number[])[]
---@param name gpuimg.Type?
---@return gpuimg.Image
local function as_row(list, name)
  local channels = type(list[1]) == "table" and #list[1] or 1
  for i, entry in ipairs(list) do
    if (type(entry) == "table" and #entry or 1) ~= channels then
      errors.raise("every entry must have %d numbers like the first, and entry %d does not", channels, i)
    end
  end
  return core.from_table({ list }, #list, 1, channels, name or type_for(list))
end

define {
  name = "lut",
  arguments = { { "img", kinds.integer_image }, { "list", remembered_list } },
  options = { { "type", kinds.type } },
  help = [[Replaces each sample v by `list[v + 1]`; beyond either end of the list, by the entry at that end. Entries
    that are lists colour a grey image, or give each channel a table of its own. The result has the smallest type
    that holds all entries, unless `type` says otherwise.]],
  example = [[local gamma = {}
for v = 0, 255 do gamma[v + 1] = 255 * (v / 255) ^ 0.5 end
gi.noise(8, 8):lut(gamma, {type = "u8"})]],
  run = function(img, known, options)
    local key = options.type or "smallest"
    known[key] = known[key] or as_row(known.list, options.type)
    return look_up(img, known[key])
  end,
}

---@param img gpuimg.Image
---@param map string
---@param range number[]?
---@return gpuimg.Image
local function palette_index(img, map, range)
  if map == "labels" then
    return core.cast(img, "bit"):where(core.cast(((img - 1) % palettes.COLOURS):floor(), "u8"), palettes.BLACK)
  end
  local index = core.cast(measure.stretched(img, range, "u8", palettes.COLOURS - 1), "u8")
  return types.info[img.type].float and img:eq(img):where(index, palettes.BLACK) or index
end

define {
  name = "colorize",
  arguments = { { "img", kinds.one_channel } },
  options = { { "map", kinds.choice(palettes.names), default = "turbo" }, { "range", kinds.range } },
  help = [[A `u8` RGB picture of the values: `range`, by default the finite minimum and maximum, is spread over the
    colours of the `map`, and NaN is black. "labels" takes no range: 0 is black, and neighbouring numbers get unlike
    colours.]],
  example = [[gi.noise(8, 8, {type = "f32"}):colorize{map = "viridis", range = {0, 1}}]],
  run = function(img, options)
    if options.map == "labels" and options.range then
      errors.raise('the map "labels" takes no range')
    end
    local colours = palettes.bytes(options.map)
    local known = recent[options.map] or { u8 = core.from_bytes(colours, #colours / 3, 1, 3, "u8") }
    recent[options.map] = known
    return look_up(palette_index(img, options.map, options.range), known.u8)
  end,
}
