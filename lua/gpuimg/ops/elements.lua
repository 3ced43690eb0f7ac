-- gi.se: the shapes of morphology's windows.
local element = require "gpuimg.morphology.element"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local define = require("gpuimg.define").family("Structuring elements")

local MAX_RADIUS = 65536
local SIDE = kinds.integer(1, 2 * MAX_RADIUS + 1)
local RETURNS = "gpuimg.Element"

define {
  name = "se.rect",
  arguments = { { "width", kinds.size }, { "height", kinds.size, optional = true } },
  returns = RETURNS,
  help = "A rectangle of any size; a square without `height`. Where an element is asked for, a number n means n by n.",
  example = [[gi.noise(64, 64):erode(gi.se.rect(15, 1))]],
  run = function(width, height)
    return element.new(width, height or width)
  end,
}

define {
  name = "se.disk",
  arguments = { { "radius", kinds.within(0, MAX_RADIUS) } },
  returns = RETURNS,
  help = "Exactly the cells with x^2 + y^2 <= radius^2. The radius may be fractional.",
  example = [[gi.noise(64, 64):open(gi.se.disk(7))]],
  run = function(radius)
    return element.symmetric(math.floor(radius), function(y)
      return math.floor(math.sqrt(math.floor(radius * radius) - y * y))
    end)
  end,
}

define {
  name = "se.diamond",
  arguments = { { "radius", kinds.integer(0, MAX_RADIUS) } },
  returns = RETURNS,
  help = "The cells with |x| + |y| <= radius.",
  example = [[gi.noise(64, 64):dilate(gi.se.diamond(4))]],
  run = function(radius)
    return element.symmetric(radius, function(y)
      return radius - math.abs(y)
    end)
  end,
}

define {
  name = "se.cross",
  arguments = { { "width", SIDE }, { "height", SIDE, optional = true } },
  returns = RETURNS,
  help = "The anchor's row and column of a rectangle, which is a square if `height` is left out.",
  example = [[gi.noise(64, 64):dilate(gi.se.cross(3, 3))]],
  run = function(width, height)
    height = height or width
    local cross = element.new(width, height)
    cross.solid, cross.cross = true, true
    cross.runs = math.min(width, height) > 1
        and function(y)
          return y == 0 and { cross.left, cross.right } or { 0, 0 }
        end
      or nil
    return cross
  end,
}

---Halves go away from zero, so that a line is the same on both sides of its middle.
---@param value number
---@return integer
local function nearest(value)
  return (value < 0 and -1 or 1) * math.floor(math.abs(value) + 0.5)
end

define {
  name = "se.line",
  arguments = {
    { "pixels", SIDE },
    { "degrees", kinds.finite },
  },
  returns = RETURNS,
  help = "A line of that many cells, one for each step along its longer axis, anticlockwise from the x axis.",
  example = [[gi.noise(64, 64):open(gi.se.line(21, 30))]],
  run = function(pixels, degrees)
    local angle = math.rad(math.fmod(degrees, 180))
    local dx, dy = math.cos(angle), -math.sin(angle)
    local longer, cells = math.abs(dx) >= math.abs(dy) and dx or dy, {}
    for i = 1, pixels do
      local along = (i - 1 - math.floor(pixels / 2)) / longer
      cells[i] = { nearest(along * dx), nearest(along * dy) }
    end
    local first, last = cells[1], cells[pixels]
    local left, top = math.min(first[1], last[1]), math.min(first[2], last[2])
    for _, cell in ipairs(cells) do
      cell[1], cell[2] = cell[1] - left, cell[2] - top
    end
    return element.from_cells(cells, math.abs(last[1] - first[1]) + 1, math.abs(last[2] - first[2]) + 1)
  end,
}

define {
  name = "se.from",
  arguments = { { "rows", element.rows } },
  options = { element.ANCHOR },
  returns = RETURNS,
  help = [[Any shape. A row is a list of numbers or booleans, where 0 and false are off, or a string of "1" for on
    and "0" or "." for off. The `anchor` is {x, y}, from 0, and by default the middle, rounded up.]],
  example = [[gi.noise(64, 64):erode(gi.se.from({{1, 1}, {1, 0}}, {anchor = {0, 0}}))]],
  run = function(rows, options)
    return element.from_rows(rows, "1", options.anchor) or errors.raise("the element must have a cell that is on")
  end,
}
