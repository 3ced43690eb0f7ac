-- Marking what was found.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Geometry")

---Red where the image has colour, else white; opaque either way.
---@param img gpuimg.Image
---@return number|number[]
local function default_color(img)
  local info = types.info[img.type]
  local full = info.float and 1 or info.highest
  return ({ [3] = { full, 0, 0 }, [4] = { full, 0, 0, full } })[img.channels] or full
end

local FIELDS = { "x", "y", "width", "height" }

---@param boxes any[]
---@return number[] numbers The fields of each in turn.
local function numbers_of(boxes)
  local numbers = {}
  for i = 1, #boxes do
    local box = boxes[i]
    if type(box) ~= "table" then
      errors.raise("box %d must be a table with x, y, width and height, got %s", i, errors.describe(box))
    end
    for f = 1, #FIELDS do
      local value, is_size = box[FIELDS[f]], f > 2
      if type(value) ~= "number" or value - value ~= 0 or is_size and value < 0 then
        local expects = is_size and "a finite number from 0" or "a finite number"
        errors.raise("'%s' of box %d must be %s, got %s", FIELDS[f], i, expects, errors.describe(value))
      end
      numbers[4 * (i - 1) + f] = value
    end
  end
  return numbers
end

define {
  name = "draw_boxes",
  arguments = {
    { "img", kinds.image },
    {
      "boxes",
      kinds.such_that("a list of tables with x, y, width and height", "table[]", function(value)
        return type(value) == "table" and (value[1] ~= nil or next(value) == nil)
      end),
    },
  },
  options = { { "color", kinds.pixel }, { "thickness", kinds.size, default = 1 } },
  help = [[Outlines each `{x = , y = , width = , height = }` of a list, such as `regions` returns. The line lies on the
    box's outermost pixels and thickens inwards; what falls outside is clipped. The `color` is cast to the image's type,
    and is red for three or four channels, else white. A list of three makes a grey image RGB.]],
  example = [[gi.new(64, 48):draw_boxes({{x = 8, y = 8, width = 20, height = 12}}, {color = {255, 160, 0}})]],
  run = function(img, boxes, options)
    local width, height, channels, name = core.shape(img)
    local color = options.color or default_color(img)
    if type(color) == "table" and #color > 1 and channels > 1 and #color ~= channels then
      errors.raise("'color' must have one number, or one for each of the %d channels, got %d", channels, #color)
    end
    local parameters = { boxes = numbers_of(boxes), thickness = options.thickness }
    local lines = boxes[1] and core.apply("outlines", {}, parameters, width, height, 1, "bit")
    return pixel.select(lines or core.constant(width, height, 1, "bit", 0), name, color, img)
  end,
}
