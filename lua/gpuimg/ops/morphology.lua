-- Erosion, dilation and what is made of them.
local core = require "gpuimg.core"
local element = require "gpuimg.morphology.element"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local types = require "gpuimg.types"
local window = require "gpuimg.morphology.window"
local define = require("gpuimg.define").family("Morphology")

---@class gpuimg.MorphologyOptions
---@field iterations integer
---@field border? gpuimg.Border

---@param dilate boolean
---@return fun(img: gpuimg.Image, cells: gpuimg.Element, options: gpuimg.MorphologyOptions): gpuimg.Image
local function repeated(dilate)
  return function(img, cells, options)
    local n = options.iterations
    if n > 1 and not cells.runs and options.border ~= "reflect" then
      cells, n = { left = n * cells.left, right = n * cells.right, top = n * cells.top, bottom = n * cells.bottom }, 1
    end
    if n == 1 then -- The JIT gives up on a loop that ends at once.
      return window(img, cells, dilate, options.border)
    end
    for _ = 1, n do
      img = window(img, cells, dilate, options.border)
    end
    return img
  end
end

local erode, dilate = repeated(false), repeated(true)

---@param img gpuimg.Image
---@param cells gpuimg.Element
---@param options gpuimg.MorphologyOptions
---@return gpuimg.Image
local function open(img, cells, options)
  return dilate(erode(img, cells, options), cells, options)
end

---@param img gpuimg.Image
---@param cells gpuimg.Element
---@param options gpuimg.MorphologyOptions
---@return gpuimg.Image
local function close(img, cells, options)
  return erode(dilate(img, cells, options), cells, options)
end

---a - b, which for integers stops at 0 and is unsigned.
---@param a gpuimg.Image
---@param b gpuimg.Image
---@return gpuimg.Image
local function excess(a, b)
  local name = a.type
  if name == "bit" then
    return core.formula("band", name, a, core.formula("bxor", name, b, 1))
  elseif types.info[name].float then
    return core.formula("subtract", name, a, b)
  end
  return core.formula("excess", name, a, b)
end

local DIFFERENCE = " An integer result stops at 0, and signed integers give the unsigned type of the same width."

for _, op in ipairs {
  {
    "erode",
    erode,
    [[The least sample under the element, per channel: min img(p + cell). NaN is skipped, and so is what lies outside
    unless a `border` is given. Where no cell lands inside, the result is the type's highest value.]],
  },
  {
    "dilate",
    dilate,
    [[The greatest sample under the mirrored element, per channel: max img(p - cell). NaN is skipped, and so is what
    lies outside unless a `border` is given. Where no cell lands inside, the result is the type's lowest value.]],
  },
  {
    "open",
    open,
    "Erodes `iterations` times, then dilates as often: removes bright parts that the element does not fit into.",
  },
  {
    "close",
    close,
    "Dilates `iterations` times, then erodes as often: fills dark parts that the element does not fit into.",
  },
  {
    "gradient",
    function(img, cells, options)
      return excess(dilate(img, cells, options), erode(img, cells, options))
    end,
    "The dilation minus the erosion: outlines." .. DIFFERENCE,
  },
  {
    "tophat",
    function(img, cells, options)
      return excess(img, open(img, cells, options))
    end,
    "The image minus its opening: bright details smaller than the element, on a level ground." .. DIFFERENCE,
  },
  {
    "blackhat",
    function(img, cells, options)
      return excess(close(img, cells, options), img)
    end,
    "The closing minus the image: dark details smaller than the element, as bright ones." .. DIFFERENCE,
  },
} do
  define {
    name = op[1],
    arguments = { { "img", kinds.image }, { "element", element.kind } },
    options = { { "iterations", kinds.integer(0, 1e6), default = 1 }, { "border", kinds.border } },
    help = op[3],
    example = ("gi.noise(64, 64):%s(5)\ngi.noise(64, 64):%s(gi.se.disk(3))"):format(op[1], op[1]),
    run = op[2],
  }
end

---A pattern's cells that are on and those that are off, by its text. Planning them takes longer than their kernels.
---@type table<string, {on: gpuimg.Element?, off: gpuimg.Element?}>
local patterns = setmetatable({}, { __mode = "v" })

define {
  name = "hit_or_miss",
  arguments = {
    { "mask", kinds.mask },
    { "rows", kinds.list('a list of strings of "1", "0" and ".", such as {"1.0"}', element.text_row, 1, math.huge) },
  },
  options = { element.ANCHOR, { "border", kinds.border } },
  help = [[`bit`: on where the mask matches the pattern, in which "1" is on, "0" is off and "." is either. What lies
    outside matches anything, unless a `border` is given.]],
  example = [[local lone_pixels = gi.noise(64, 64):gt(200):hit_or_miss{"000", "010", "000"}]],
  run = function(mask, rows, options)
    local anchor = options.anchor
    local text = table.concat(rows, " ") .. (anchor and ("@%d,%d"):format(unpack(anchor)) or "")
    local pattern = patterns[text]
      or { on = element.from_rows(rows, "1", anchor), off = element.from_rows(rows, "0", anchor) }
    patterns[text] = pattern
    local on, off = pattern.on, pattern.off
    if not (on or off) then
      errors.raise('the pattern must have a "1" or a "0"')
    end
    local hit = on and window(mask, on, false, options.border) or 1
    local blocked = off and window(mask, element.mirrored(off), true, options.border)
    return blocked and core.formula("band", "bit", hit, core.formula("bxor", "bit", blocked, 1)) or hit
  end,
}
