-- Morphology from its definition. An element here is a list of cells {x, y}, relative to the anchor.
local plain = require "spec.support.plain"

local morphology = {}

local function below(a, b)
  return a < b or a == 0 and b == 0 and 1 / a < 1 / b
end

local function window(img, cells, sign, border)
  return plain.new(img.width, img.height, img.channels, img.type, function(x, y, c)
    local best
    for _, cell in ipairs(cells) do
      local value = img:at(x + sign * cell[1], y + sign * cell[2], c, border)
      if
        value and (not best or best ~= best or (sign > 0 and below(value, best) or sign < 0 and below(best, value)))
      then
        best = value
      end
    end
    return best or plain.RANGE[img.type][sign > 0 and 2 or 1]
  end)
end

function morphology.erode(img, cells, border)
  return window(img, cells, 1, border)
end

function morphology.dilate(img, cells, border)
  return window(img, cells, -1, border)
end

-- The cells of a width by height box that pass `test(x, y)`, and the same as rows for gi.se.from.
function morphology.cells(width, height, test, anchor)
  anchor = anchor or { math.floor(width / 2), math.floor(height / 2) }
  local cells, rows = {}, {}
  for y = 0, height - 1 do
    rows[y + 1] = {}
    for x = 0, width - 1 do
      local on = not test or test(x - anchor[1], y - anchor[2])
      rows[y + 1][x + 1] = on and 1 or 0
      cells[#cells + 1] = on and { x - anchor[1], y - anchor[2] } or nil
    end
  end
  return cells, rows
end

return morphology
