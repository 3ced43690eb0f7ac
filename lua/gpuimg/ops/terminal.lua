-- Looking at images and at the manual. Their modules load on first use.
local kinds = require "gpuimg.kinds"
local define = require("gpuimg.define").family("The terminal")

define {
  name = "show",
  arguments = { { "img", kinds.image } },
  options = {
    { "columns", kinds.integer(1, 1000) },
    { "range", kinds.range },
    { "protocol", kinds.choice { "kitty", "iterm2", "blocks", "blocks256" } },
  },
  returns = "",
  help = [[Draws the image in the terminal, `columns` wide or as large as fits. Types other than `u8` are stretched from
    their least to their greatest finite value, unless `range` gives those. NaN is black, and alpha shows a
    checkerboard. `protocol`, or else GPUIMG_SHOW, overrides the guess at what the terminal can draw.]],
  example = "local x, y = gi.coords(64, 16)\ngi.merge(x, 4 * y, 63 - x):show{columns = 32}",
  run = function(img, options)
    require "gpuimg.show"(img, options)
  end,
}

define {
  name = "help",
  arguments = {
    { "topic", kinds.either("an op's name or function, or a family", kinds.string, kinds.callback), optional = true },
  },
  returns = "string",
  help = [[The text that `help` prints in the REPL: an op's arguments, defaults and example, the calls of a family, or
    with no topic the names of all ops.]],
  example = [[print(gi.help("crop"))]],
  run = function(topic)
    return (require "gpuimg.help"(topic))
  end,
}
