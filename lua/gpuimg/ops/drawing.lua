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

---@param box any
---@param index integer
---@return integer left
---@return integer top
---@return integer right
---@return integer bottom
local function edges_of(box, index)
  if type(box) ~= "table" then
    errors.raise("box %d must be a table with x, y, width and height, got %s", index, errors.describe(box))
  end
  for _, field in ipairs { "x", "y", "width", "height" } do
    local value, is_size = box[field], #field > 1
    if not kinds.finite.accept(value) or is_size and value < 0 then
      local expects = is_size and "a finite number from 0" or "a finite number"
      errors.raise("'%s' of box %d must be %s, got %s", field, index, expects, errors.describe(value))
    end
  end
  local x, y, floor = box.x + 0.5, box.y + 0.5, math.floor
  return floor(x), floor(y), floor(x + box.width), floor(y + box.height)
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
    local color, thickness, sides = options.color or default_color(img), options.thickness, {}
    if type(color) == "table" and #color > 1 and channels > 1 and #color ~= channels then
      errors.raise("'color' must have one number, or one for each of the %d channels, got %d", channels, #color)
    end
    local function add(left, top, right, bottom)
      left, top, right, bottom = math.max(left, 0), math.max(top, 0), math.min(right, width), math.min(bottom, height)
      if left < right and top < bottom then
        local n = #sides
        sides[n + 1], sides[n + 2], sides[n + 3], sides[n + 4] = left, top, right, bottom
      end
    end
    for i = 1, #boxes do
      local left, top, right, bottom = edges_of(boxes[i], i)
      add(left, top, right, math.min(top + thickness, bottom))
      add(left, math.max(bottom - thickness, top), right, bottom)
      add(left, top + thickness, math.min(left + thickness, right), bottom - thickness)
      add(math.max(right - thickness, left), top + thickness, right, bottom - thickness)
    end
    local lines = sides[1] and core.apply("rectangles", {}, { rectangles = sides }, width, height, 1, "bit")
    return pixel.select(lines or core.constant(width, height, 1, "bit", 0), name, color, img)
  end,
}
