-- Cutting a part out of an image, and putting one in.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local pixel = require "gpuimg.pixel"
local define = require("gpuimg.define").family("Geometry")

local X, Y = { "x", kinds.offset }, { "y", kinds.offset }

define {
  name = "crop",
  arguments = { { "img", kinds.image }, X, Y, { "width", kinds.size }, { "height", kinds.size } },
  help = [[The part with its top left corner at (x, y), which must lie inside. To later ops its edge is the image's
    edge.]],
  example = [[gi.noise(64, 48):crop(8, 8, 32, 16)]],
  run = function(img, x, y, width, height)
    local whole_width, whole_height = core.shape(img)
    if x < 0 or y < 0 or x + width > whole_width or y + height > whole_height then
      errors.raise(
        "%dx%d at x=%.0f, y=%.0f must lie inside the %dx%d image",
        width,
        height,
        x,
        y,
        whole_width,
        whole_height
      )
    end
    return core.view(img, x, y, width, height)
  end,
}

define {
  name = "paste",
  arguments = { { "destination", kinds.image }, { "source", kinds.image }, X, Y },
  options = { { "mask", kinds.mask } },
  help = [[The destination with the source, of the same type, laid over it at (x, y). What falls outside is clipped. A
    `mask` of the source's size says which pixels to copy.]],
  example = [[gi.new(64, 64):paste(gi.noise(16, 16), 56, -4)]],
  run = function(destination, source, x, y, options)
    local width, height, _, name = core.shape(destination)
    if source.type ~= name then
      errors.raise("the source must have the destination's type, %s, got %s; cast it", name, source.type)
    end
    local mask = options.mask or core.constant(source.width, source.height, 1, "bit", 1)
    pixel.check_same_size(mask, source, "the mask and the source")
    local placed = pixel.view(source, -x, -y, width, height, 0)
    return pixel.select(pixel.view(mask, -x, -y, width, height, 0), name, placed, destination)
  end,
}
