-- Structuring elements. Positions are relative to the anchor.
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"

---@class gpuimg.Bounds
---@field left integer
---@field right integer
---@field top integer
---@field bottom integer

---@class gpuimg.Element: gpuimg.Bounds
---@field runs? fun(y: integer): integer[] First and last x of each run of cells in a row. Without it, all cells are on.
---@field solid? boolean With a cell, it holds all those between that and the anchor.
---@field cross? boolean It is the anchor's row and column.
---@field mirror? gpuimg.Element Kept by `mirrored`.
---@field chords? integer[][] Kept by window.lua,
---@field holds_anchor? boolean as is this.

local element = {}

local Element = {}

---@param self gpuimg.Element
---@return string
function Element.__tostring(self)
  local width, height = self.right - self.left + 1, self.bottom - self.top + 1
  return ("element %dx%d, anchor (%d, %d)"):format(width, height, -self.left, -self.top)
end

---@param width integer
---@param height integer
---@param runs? fun(y: integer): integer[]
---@param anchor? integer[]
---@return gpuimg.Element
function element.new(width, height, runs, anchor)
  local x, y = math.floor(width / 2), math.floor(height / 2)
  if anchor then
    x, y = anchor[1], anchor[2]
  end
  return setmetatable({ left = -x, right = width - 1 - x, top = -y, bottom = height - 1 - y, runs = runs }, Element)
end

---An element whose row y reaches `half_width(y)` to either side: as far as row -y, and no further than rows nearer 0.
---@param radius integer
---@param half_width fun(y: integer): integer
---@return gpuimg.Element
function element.symmetric(radius, half_width)
  local result = element.new(2 * radius + 1, 2 * radius + 1, radius > 0 and function(y)
    local half = half_width(y)
    return { -half, half }
  end or nil)
  result.solid, result.mirror = true, result
  return result
end

---@param cells integer[][] x and y of each cell that is on, from 0, left to right within a row.
---@param width integer
---@param height integer
---@param anchor? integer[]
---@return gpuimg.Element
function element.from_cells(cells, width, height, anchor)
  if anchor and (anchor[1] >= width or anchor[2] >= height) then
    errors.raise(
      "the anchor must lie inside the %dx%d element, counted from 0; got {%d, %d}",
      width,
      height,
      anchor[1],
      anchor[2]
    )
  end
  local result, rows = element.new(width, height, nil, anchor), {}
  for _, cell in ipairs(cells) do
    local x, y = cell[1] + result.left, cell[2] + result.top
    local runs = rows[y] or {}
    rows[y] = runs
    if runs[#runs] == x - 1 then
      runs[#runs] = x
    else
      runs[#runs + 1], runs[#runs + 2] = x, x
    end
  end
  result.runs = #cells < width * height and function(y)
    return rows[y] or {}
  end or nil
  return result
end

---The cells that hold `wanted`; nil if there are none.
---@param rows string[]
---@param wanted string
---@param anchor? integer[]
---@return gpuimg.Element?
function element.from_rows(rows, wanted, anchor)
  local cells = {}
  for y, row in ipairs(rows) do
    if #row ~= #rows[1] then
      errors.raise("the rows must have one length: row y=%d has %d cells, and the first has %d", y - 1, #row, #rows[1])
    end
    for x in row:gmatch("()" .. wanted) do
      cells[#cells + 1] = { x - 1, y - 1 }
    end
  end
  return cells[1] and element.from_cells(cells, #rows[1], #rows, anchor)
end

---@param runs fun(y: integer): integer[]
---@return fun(y: integer): integer[]
local function mirrored_runs(runs)
  return function(y)
    local own, turned = runs(-y), {}
    for i = 1, #own do
      turned[i] = -own[#own + 1 - i]
    end
    return turned
  end
end

---Its cells turned about the anchor.
---@param self gpuimg.Element
---@return gpuimg.Element
function element.mirrored(self)
  self.mirror = self.mirror
    or {
      solid = self.solid,
      cross = self.cross,
      left = -self.right,
      right = -self.left,
      top = -self.bottom,
      bottom = -self.top,
      runs = self.runs and mirrored_runs(self.runs),
    }
  return self.mirror
end

---@type table<integer, gpuimg.Element>
local squares = setmetatable({}, { __mode = "v" })

---@type gpuimg.Kind
element.kind = {
  expects = "a size such as 3, or an element from gi.se",
  annotation = "integer|gpuimg.Element",
  accept = function(value)
    if getmetatable(value) == Element then
      return value
    elseif kinds.size.accept(value) then
      local square = squares[value] or element.new(value, value)
      squares[value] = square
      return square
    end
  end,
}

element.text_row = kinds.such_that("", "string", function(row)
  return type(row) == "string" and row:find("^[01.]+$")
end)

local listed_cells = kinds.list("", kinds.either("", kinds.number, kinds.boolean), 1, math.huge)

---Arrives as a string.
---@type gpuimg.Kind
local listed_row = {
  expects = "",
  annotation = listed_cells.annotation,
  accept = function(row)
    local cells = listed_cells.accept(row)
    for x, cell in ipairs(cells or {}) do
      cells[x] = cell and cell ~= 0 and cell == cell and "1" or "0"
    end
    return cells and table.concat(cells)
  end,
}

element.rows = kinds.list(
  'a list of rows, such as {{1, 1}, {1, 0}} or {"11", "10"}',
  kinds.either("", element.text_row, listed_row),
  1,
  math.huge
)
element.ANCHOR = { "anchor", kinds.list("{x, y} inside the element, counted from 0", kinds.position, 2, 2) }

return element
