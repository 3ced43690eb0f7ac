-- When work runs, and what it costs.
local core = require "gpuimg.core"
local kinds = require "gpuimg.kinds"
local define = require("gpuimg.define").family("The runtime")

local IMG = { "img", kinds.image }

define {
  name = "eval",
  arguments = { { "img", kinds.image, repeated = true } },
  returns = "gpuimg.Image ...",
  same_handle = true,
  help = [[Starts computing the images, keeps the results and returns its arguments. It does not wait; `gi.sync` does.
    Per-pixel results of one shape and type share a kernel, which reads their inputs once.]],
  example = [[local mask = gi.noise(64, 64):gt(128):eval()
local r, g, b = gi.eval(gi.noise(64, 64, {channels = 3}):eval():split())]],
  run = core.eval,
}

define {
  name = "sync",
  arguments = {},
  returns = "",
  help = "Waits until all the work that has been started is done.",
  example = "gi.noise(64, 64):eval()\ngi.sync()",
  run = core.sync,
}

local any_handle = kinds.such_that("an image", "gpuimg.Image", function(value)
  return type(value) == "userdata" and getmetatable(value) == core.metatable()
end)
any_handle.takes_image = true

define {
  name = "free",
  arguments = { { "img", any_handle } },
  returns = "",
  help = "Gives up this handle early. It is never needed, and other images are unaffected.",
  example = [[gi.noise(64, 64):eval():free()]],
  run = core.free,
}

define {
  name = "explain",
  arguments = { IMG },
  returns = "string",
  help = "The steps that computing the image would run, one a line. It is empty for an image that is computed already.",
  example = [[print(gi.noise(64, 64):gt(128):bnot():explain())]],
  run = core.explain,
}

define {
  name = "device",
  arguments = {},
  returns = "string, string",
  help = 'Returns "cuda" or "cpu", then the name of the device.',
  example = [[print(gi.device())]],
  run = function()
    local kind, name = core.device()
    return kind, name
  end,
}

define {
  name = "stats",
  arguments = {},
  returns = "{kernels: integer, compiles: integer, bytes: integer, peak_bytes: integer}",
  help = "The kernels run and compiled since the start, and the bytes of image memory in use now and at the most.",
  example = [[print(gi.stats().peak_bytes)]],
  run = core.stats,
}

define {
  name = "clock",
  arguments = {},
  returns = "number",
  help = "Monotonic seconds, for timing. Call `gi.sync` first.",
  example = "local start = gi.clock()\ngi.noise(64, 64):eval()\ngi.sync()\nprint(gi.clock() - start)",
  run = core.clock,
}
