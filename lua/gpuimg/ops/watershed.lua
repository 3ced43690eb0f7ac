-- Growing markers over an image, and finding them.
local components = require "gpuimg.components"
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Objects")

local MASK, CONNECTIVITY = { "mask", kinds.mask }, components.CONNECTIVITY
local MAX_FLOOD_PIXELS = 4e9

---@param inputs gpuimg.Image[] As runtime/ops/objects/flood.c takes them.
---@param parameters table
---@return gpuimg.Image
local function flood(inputs, parameters)
  local width, height, _, name = core.shape(inputs[2])
  if (width + 2) * (height + 2) > MAX_FLOOD_PIXELS then
    errors.raise("%dx%d is too large: the limit is 4 billion pixels, counting a frame of one", width, height)
  end
  return core.apply("flood", inputs, parameters, width, height, 1, name)
end

---@param marker gpuimg.Image One channel.
---@param limit gpuimg.Image One channel of the same type.
---@param dilate boolean
---@param connectivity 4|8
---@return gpuimg.Image
local function reconstruct(marker, limit, dilate, connectivity)
  if limit.type ~= "bit" then
    return flood({ limit, marker }, { upside_down = dilate, connectivity = connectivity })
  elseif dilate then
    return components.seeded(limit, marker, connectivity)
  end
  return components.seeded(limit:bnot(), marker:bnot(), connectivity):bnot()
end

define {
  name = "reconstruct",
  arguments = { { "marker", kinds.image }, { "limit", kinds.image } },
  options = { { "by", kinds.choice { "dilation", "erosion" }, default = "dilation" }, CONNECTIVITY },
  help = [[Dilates the marker, never above the limit, until nothing changes; or erodes it, never below. For masks that
    gives the objects of `limit` that hold a marker. It works per channel, in the smallest type that holds both. Nothing
    spreads from NaN in the marker, or through NaN in the limit.]],
  example = [[
local img = gi.noise(64, 64)
local hysteresis = img:gt(250):reconstruct(img:gt(180))
local domes = img - (img - 30):reconstruct(img)]],
  run = function(marker, limit, options)
    pixel.check_same_size(marker, limit, "the marker and the limit")
    local name, channels, parts = types.common(marker, limit), math.max(marker.channels, limit.channels), {}
    if marker.channels ~= limit.channels and math.min(marker.channels, limit.channels) > 1 then
      errors.raise("the marker has %d channels and the limit %d", marker.channels, limit.channels)
    end
    local function channel(img, c)
      return core.cast(img.channels == 1 and img or img:extract(c - 1), name)
    end
    for c = 1, channels do
      parts[c] = reconstruct(channel(marker, c), channel(limit, c), options.by == "dilation", options.connectivity)
    end
    return channels == 1 and parts[1] or parts[1].merge(unpack(parts))
  end,
}

define {
  name = "local_maxima",
  arguments = { { "img", kinds.one_channel } },
  options = { { "radius", kinds.integer(0, 2 ^ 28), default = 1 }, MASK },
  help = [[`bit`: on where the image equals the maximum of the square that reaches `radius` pixels each way, is above
    the image's minimum, and the `mask` is on. All the pixels of a flat top are on.]],
  example = [[local peaks = gi.noise(64, 64):local_maxima{radius = 5}]],
  run = function(img, options)
    local peaks = img:eq(img:dilate(2 * options.radius + 1)):band(img:gt(img:min()))
    if options.mask then
      pixel.check_same_size(options.mask, img, "the mask and the image")
      return peaks:band(options.mask)
    end
    return peaks
  end,
}

define {
  name = "watershed",
  arguments = { { "heights", kinds.one_channel }, { "markers", components.LABELS } },
  options = { MASK, CONNECTIVITY },
  help = [[`i32`: the label of the marker that floods each pixel, as water rises from low to high. There are no dividing
    lines; it is 0 outside the `mask`, at NaN and where no marker reaches. `bit` markers are labelled first, with the
    same connectivity. Plateaus are shared by distance, and further ties go by raster order.]],
  example = [[
local mask = gi.noise(64, 64):gt(253):dilate(gi.se.disk(4))
local depth = mask:distance()
local labels = (-depth):watershed(depth:local_maxima{radius = 3}, {mask = mask})]],
  run = function(heights, markers, options)
    local width, height, _, name = core.shape(heights)
    local mask = options.mask or core.constant(width, height, 1, "bit", 1)
    pixel.check_same_size(markers, heights, "the markers and the heights")
    pixel.check_same_size(mask, heights, "the mask and the heights")
    if markers.type == "bit" then
      markers = components.label(markers, options.connectivity)
    end
    if types.info[name].float then
      mask = mask:band(heights:eq(heights))
    end
    heights = pixel.unpacked(heights)
    return flood({ heights, markers, mask }, { connectivity = options.connectivity })
  end,
}
