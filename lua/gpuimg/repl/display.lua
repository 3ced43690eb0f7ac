-- A value as the REPL prints it.
local entries = require "gpuimg.entries"
local errors = require "gpuimg.errors"
local layout = require "gpuimg.layout"

local MOST_ITEMS, DEEPEST = 40, 3

---@param value table
---@return any[] keys The list's, then the others in order.
---@return integer length The list's.
local function keys_of(value)
  local keys, others = {}, {}
  for i in ipairs(value) do
    keys[i] = i
  end
  for key in entries(value) do
    if not keys[key] then
      others[#others + 1] = key
    end
  end
  table.sort(others, function(a, b)
    if type(a) == "number" and type(b) == "number" then
      return a < b
    end
    return type(a) .. tostring(a) < type(b) .. tostring(b)
  end)
  local length = #keys
  for i, key in ipairs(others) do
    keys[length + i] = key
  end
  return keys, length
end

---@param value any
---@param depth integer
---@return string
local function display(value, depth)
  if errors.public_names[value] then
    return "function gi." .. errors.public_names[value]
  elseif type(value) == "string" and depth > 0 then
    return (("%q"):format(value):gsub("\\\n", "\\n"))
  elseif type(value) ~= "table" or rawget(debug.getmetatable(value) or {}, "__tostring") then
    return tostring(value)
  elseif depth == DEEPEST then
    return "{...}"
  end
  local keys, length = keys_of(value)
  local items, numbers = {}, length == #keys
  for i = 1, math.min(#keys, MOST_ITEMS) do
    local key = keys[i]
    local label = type(key) == "string" and key:match("^[%a_][%w_]*$") or "[" .. display(key, DEEPEST) .. "]"
    items[i] = (i > length and label .. " = " or "") .. display(value[key], depth + 1)
    numbers = numbers and type(value[key]) == "number"
  end
  items[#items + 1] = #keys > MOST_ITEMS and ("... %d more"):format(#keys - MOST_ITEMS) or nil
  local line, indent = table.concat(items, ", "), ("  "):rep(depth)
  if numbers or not line:find("\n") and #line < layout.width() * (depth > 0 and 2 or 1) - 2 then
    return "{" .. line .. "}"
  end
  return ("{\n%s  %s\n%s}"):format(indent, table.concat(items, ",\n  " .. indent), indent)
end

---@param value any
---@return string
return function(value)
  return display(value, 0)
end
