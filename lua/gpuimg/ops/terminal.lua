-- Looking at images and at the manual. Their modules load on first use.
local kinds = require "gpuimg.kinds"
local define = require("gpuimg.define").family("The terminal")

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
