-- Text that fits the terminal.
local core = require "gpuimg.core"

local USUAL_WIDTH, WIDEST = 80, 100

local layout = {}

---@return integer
function layout.width()
  local columns = core.terminal_size()
  return columns > 0 and math.min(columns, WIDEST) or USUAL_WIDTH
end

---@param text string
---@param indent string
---@param first? string What stands in the first line in place of the indent.
---@param width? integer
---@return string
function layout.wrap(text, indent, first, width)
  local lines, line = {}, nil
  for word in text:gmatch("%S+") do
    if line and #line + 1 + #word >= (width or layout.width()) then
      lines[#lines + 1], line = line, indent .. word
    else
      line = line and line .. " " .. word or (first or indent) .. word
    end
  end
  lines[#lines + 1] = line
  return table.concat(lines, "\n")
end

---@param text string
---@param width integer
---@return string
function layout.pad(text, width)
  local _, characters = text:gsub("[^\128-\191]", "")
  return text .. (" "):rep(width - characters)
end

---As ls lists names.
---@param names string[]
---@return string
function layout.columns(names)
  local cell = 0
  for _, name in ipairs(names) do
    cell = math.max(cell, #name + 2)
  end
  local lines, rows = {}, math.ceil(#names / math.max(math.floor(layout.width() / cell), 1))
  for i, name in ipairs(names) do
    local row = (i - 1) % rows + 1
    lines[row] = (lines[row] or "") .. (names[i + rows] and layout.pad(name, cell) or name)
  end
  return table.concat(lines, "\n")
end

return layout
