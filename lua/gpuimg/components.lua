-- The labelling engine, for the ops that stand on it. Masks are `bit` images.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local types = require "gpuimg.types"

local components = {}

---The option that says whether pixels touch at their corners.
---@type gpuimg.Parameter
components.CONNECTIVITY = {
  "connectivity",
  kinds.such_that("4 or 8", "4|8", function(value)
    return value == 4 or value == 8
  end),
  default = 8,
}

local whole_numbers = kinds.image_with(
  "a one-channel image of integers (compare or cast it first)",
  function(channels, name)
    return channels == 1 and not types.info[name].float
  end
)

---Arrives as `i32`, or as `bit` that has still to be labelled.
---@type gpuimg.Kind
components.LABELS = {
  expects = whole_numbers.expects,
  annotation = "gpuimg.Image",
  takes_image = true,
  accept = function(value)
    local name = whole_numbers.accept(value) and value.type
    if name == "u32" and value:max() > types.info.i32.highest then
      errors.raise("labels must fit i32, got %.0f", value:max())
    end
    return name and core.cast(value, name == "bit" and name or "i32")
  end,
}

---@param mask gpuimg.Image
---@param connectivity 4|8
---@return gpuimg.Image labels
---@return gpuimg.Image count The number of objects is its first pixel.
function components.label(mask, connectivity)
  local width, height = core.forest_size(mask)
  local forest = core.apply("count_objects", { mask }, { connectivity = connectivity }, width, height, 1, "u32")
  return core.apply("paint_labels", { mask, forest }, {}, mask.width, mask.height, 1, "i32"), forest
end

---The objects of at least `min_area` pixels.
---@param mask gpuimg.Image
---@param min_area integer
---@param connectivity 4|8
---@return gpuimg.Image
function components.large(mask, min_area, connectivity)
  core.forest_size(mask) -- Refuses a mask that is too large, before any of it is computed.
  return core.apply("heavy_objects", { mask }, { weight = min_area, connectivity = connectivity })
end

---The objects that hold a seed.
---@param mask gpuimg.Image
---@param seeds gpuimg.Image|"border"
---@param connectivity 4|8
---@return gpuimg.Image
function components.seeded(mask, seeds, connectivity)
  core.forest_size(mask)
  local at_border = seeds == "border"
  local parameters = { weight = 1, at_border = at_border, connectivity = connectivity }
  return core.apply("heavy_objects", at_border and { mask } or { mask, seeds }, parameters)
end

---A mask of the patches of at least `min_area` pixels. A patch is a 4-connected set of pixels, not NaN, in which
---neighbours are linked if they differ by at most `range`.
---@param values gpuimg.Image One channel of `f32`.
---@param range number
---@param min_area integer Up to 2^30.
---@return gpuimg.Image
function components.large_patches(values, range, min_area)
  local width, height = core.shape(values)
  local links = core.apply("link_similar", { values }, { range = range }, math.ceil(width / 32), height, 3, "u32")
  return core.apply("heavy_objects", { links }, { weight = min_area }, width, height, 1, "bit")
end

return components
