-- Moving whole pixels.
local core = require "gpuimg.core"
local kinds = require "gpuimg.kinds"
local pixel = require "gpuimg.pixel"
local define = require("gpuimg.define").family("Geometry")

local IMG, BORDER = { "img", kinds.image }, { "border", kinds.border, default = 0 }

define {
  name = "shift",
  arguments = { IMG, { "dx", kinds.offset }, { "dy", kinds.offset } },
  options = { BORDER },
  help = [[Moves the image right by `dx` and down by `dy`: out(x, y) = in(x - dx, y - dy). The `border` says what comes
    in. It makes no copy, so an expression of shifts runs as one kernel.]],
  example = 'local img = gi.noise(8, 8)\nlocal step = img - img:shift(1, 0, {border = "replicate"})',
  run = function(img, dx, dy, options)
    local width, height = core.shape(img)
    return pixel.view(img, -dx, -dy, width, height, options.border)
  end,
}

define {
  name = "pad",
  arguments = {
    IMG,
    { "left", kinds.position },
    { "top", kinds.position },
    { "right", kinds.position },
    { "bottom", kinds.position },
  },
  options = { BORDER },
  help = "Adds that many pixels on each side, filled as the `border` says.",
  example = [[gi.noise(8, 8):pad(2, 0, 2, 4, {border = "reflect"})]],
  run = function(img, left, top, right, bottom, options)
    return pixel.pad(img, left, top, right, bottom, options.border)
  end,
}

define {
  name = "flip",
  arguments = { IMG, { "axis", kinds.choice { "x", "y" } } },
  help = [["x" exchanges left and right, and "y" top and bottom.]],
  example = [[gi.noise(8, 8):flip("x")]],
  run = function(img, axis)
    local width, height = core.shape(img)
    -- The flipped image is the reflection that starts at the last row or column.
    return core.view(img, axis == "x" and width - 1 or 0, axis == "y" and height - 1 or 0, width, height, "reflect")
  end,
}
