-- The case list. Each file under cases/ adds its own with `bench.case`; docs/development.md shows how.
local gi = require "gpuimg"

---How far a peer's result may be from gpuimg's.
---@class bench.Agreement
---@field tolerance? number The largest difference in a sample.
---@field outliers? number The fraction of samples that may differ by more.
---@field margin? integer Pixels along the edge that are not compared.
---@field check? false The peer computes something else, so only its time counts.

---Python, with the inputs under their names and `out`, an array like gpuimg's result.
---@class bench.Peer: bench.Agreement
---@field [1] string The timed code. Its result is its last expression, or else `out`.
---@field setup? string Code that runs once before, untimed.
---@field compared? string An expression of `result` to compare in its place, untimed.

---@alias bench.Maker fun(width: integer, height: integer, seed: integer): gpuimg.Image

---@class bench.Case: bench.Agreement
---@field name string
---@field inputs {[1]: string, [2]: bench.Maker}[] `{ name, maker }`, in the order of `run`'s arguments.
---@field run fun(...: gpuimg.Image): ... The timed code. Every image that it returns is evaluated.
---@field peers? table<string, string|bench.Peer> By library, as "npp" or, for a second route, "npp_2d".
---@field compared? fun(...): gpuimg.Image|number|number[] What to compare, if not the first result.
---@field size? integer[] `{ width, height }`, if not the run's.
---@field bytes? fun(width: integer, height: integer): number What must move, if not the inputs and results once.
---@field on_host? boolean The CPU's peers run beside a GPU too, as for files.
---@field peers_may_refuse? boolean A peer that raises is no failure.
---@field any_noise? boolean The peers make noise of their own for inputs, which saves copying large ones.
---@field frees_results? boolean At once, so that a short run does not time the growth of the memory pool.

local bench = {}

---@type bench.Case[]
bench.cases = {}

---A folder for a case's files, removed after the run. It is `folder` in Python.
---@type string
bench.folder = nil

---`{ type, channels }` for the ops that are timed on several.
bench.FORMATS = { { "u8", 1 }, { "u8", 3 }, { "u8", 4 }, { "u16", 1 }, { "u16", 3 }, { "f32", 1 }, { "f32", 4 } }

---How NPP's names end, as in "8u_C3R". It holds a mask in bytes.
---@param type gpuimg.Type
---@param channels integer
---@return string
function bench.npp_suffix(type, channels)
  return ("%s_C%dR"):format(({ bit = "8u", u8 = "8u", u16 = "16u", f32 = "32f" })[type], channels)
end

---@param case bench.Case
function bench.case(case)
  table.insert(bench.cases, case)
end

---@param type? gpuimg.Type
---@param channels? integer
---@return bench.Maker
function bench.noise(type, channels)
  return function(width, height, seed)
    return gi.noise(width, height, { type = type, channels = channels, seed = seed })
  end
end

return bench
