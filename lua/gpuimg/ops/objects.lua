-- From masks to objects.
local components = require "gpuimg.components"
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local pixel = require "gpuimg.pixel"
local regions = require "gpuimg.regions"
local define = require("gpuimg.define").family("Objects")

local MASK, CONNECTIVITY = { "mask", kinds.mask }, components.CONNECTIVITY
local MASK_OR_LABELS = { "mask", kinds.one_channel }
local PER_LABEL =
  " On `i32` labels it works per label and keeps their numbers; any other image is a mask, and gives `bit`."
local METRICS = { euclidean = 0, manhattan = 1, chessboard = 2 } -- As in runtime/pixel/objects/distance.h.

define {
  name = "label",
  arguments = { MASK },
  options = { CONNECTIVITY },
  returns = "gpuimg.Image, integer",
  help = [[`i32` labels and their number, n. Objects are numbered from 1 to n in raster order of their first pixels;
    the background is 0.]],
  example = [[local labels, count = gi.noise(64, 64):gt(200):label()]],
  run = function(mask, options)
    local labels, forest = components.label(mask, options.connectivity)
    local count = core.get(forest, 0, 0) --[[@as integer]]
    core.free(forest) -- It is large, and can go as soon as the labels are painted.
    if count >= 2 ^ 31 then
      errors.raise("the mask has %.0f objects, more than i32 labels can number", count)
    end
    regions.bounds[labels] = count
    return labels, count
  end,
}

define {
  name = "regions",
  arguments = { { "labels", components.LABELS } },
  options = { { "intensity", kinds.image }, CONNECTIVITY },
  returns = "table[]",
  help = [[A record for each label present but 0, in rising order: `label`, `area`, the bounding box `x`, `y`, `width`
    and `height`, and the centroid `cx`, `cy`. With an `intensity` image also its `min`, `max` and `mean`, which skip
    NaN and are lists for several channels. A `bit` image is labelled first, with this `connectivity`.]],
  example = [[
local img = gi.noise(16, 16)
for _, spot in ipairs(img:gt(250):regions{intensity = img}) do print(spot.cx, spot.cy, spot.max) end]],
  run = function(labels, options)
    if options.intensity then
      pixel.check_same_size(labels, options.intensity, "the labels and the intensity")
    end
    if labels.type ~= "bit" then
      return regions.list(labels, options.intensity)
    end
    labels = labels:label { connectivity = options.connectivity }
    local list = regions.list(labels, options.intensity)
    core.free(labels)
    return list
  end,
}

define {
  name = "remove_small",
  arguments = { MASK_OR_LABELS, { "min_area", kinds.integer(0, 2 ^ 30) } },
  options = { CONNECTIVITY },
  help = "Keeps the objects of at least `min_area` pixels." .. PER_LABEL,
  example = [[gi.noise(64, 64):gt(180):remove_small(10)]],
  run = function(mask, min_area, options)
    if mask.type == "i32" then
      return regions.sift(mask, { min_area = min_area })
    end
    return components.large(core.cast(mask, "bit"), min_area, options.connectivity)
  end,
}

define {
  name = "clear_border",
  arguments = { MASK_OR_LABELS },
  options = { CONNECTIVITY },
  help = "Removes the objects that touch the image's edge." .. PER_LABEL,
  example = [[gi.noise(64, 64):gt(180):clear_border()]],
  run = function(mask, options)
    if mask.type == "i32" then
      return regions.sift(mask, { clear_border = true })
    end
    mask = core.cast(mask, "bit")
    return mask:bxor(components.seeded(mask, "border", options.connectivity))
  end,
}

define {
  name = "fill_holes",
  arguments = { MASK },
  options = { CONNECTIVITY },
  help = [[`bit`: the mask, with every part of the background that does not reach the image's edge turned on.
    `connectivity` is that of the objects; the background has the other one.]],
  example = [[gi.noise(64, 64):gt(100):fill_holes()]],
  run = function(mask, options)
    return components.seeded(mask:bnot(), "border", options.connectivity == 8 and 4 or 8):bnot()
  end,
}

define {
  name = "distance",
  arguments = { MASK },
  options = { { "metric", kinds.choice { "euclidean", "manhattan", "chessboard" }, default = "euclidean" } },
  help = [[`f32`: the exact distance from each pixel to the nearest one that is off, or `inf` if there is none. What
    lies outside the image does not count as off.]],
  example = [[local thickness = 2 * gi.noise(64, 64):gt(5):distance():max()]],
  run = function(mask, options)
    return core.apply("distance", { mask }, { metric = METRICS[options.metric] }, mask.width, mask.height, 1, "f32")
  end,
}

define {
  name = "thin",
  arguments = { MASK },
  help = [[`bit`: Guo and Hall's skeleton, one pixel wide, with the same 8-connected objects and the same holes. What
    lies outside the image is off.]],
  example = [[gi.noise(64, 64):gt(250):dilate(7):thin()]],
  run = function(mask)
    return core.apply("thin", { mask }, {})
  end,
}
