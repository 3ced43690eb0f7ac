-- Errors that point at the user's line and name the function that the user called.
local core = require "gpuimg.core"
local entries = require "gpuimg.entries"

local errors = {}

---The public functions, which is how a raise finds the name to blame.
---@type table<function, string>
errors.public_names = {}

local image_metatable = core.metatable()

---Raises a formatted message.
---@param format string
---@param ... any
function errors.raise(format, ...)
  local message, level, name = format:format(...), 2, nil
  local frame = debug.getinfo(level, "Sf")
  while frame and (frame.what == "C" or frame.source:find("^=%[gpuimg")) do
    name = errors.public_names[frame.func] or name
    level = level + 1
    frame = debug.getinfo(level, "Sf")
  end
  error(name and name .. ": " .. message or message, level)
end

---A value as a message shows it.
---@param value any
---@param nested? boolean
---@return string
function errors.describe(value, nested)
  if type(value) == "string" then
    return #value > 60 and ("a string of %d bytes"):format(#value) or ("%q"):format(value)
  elseif getmetatable(value) == image_metatable then
    return core.is_freed(value) and "a freed image" or tostring(value)
  elseif type(value) == "table" and #value > 0 and not nested then
    local items = {}
    for i = 1, math.min(#value, 6) do
      items[i] = errors.describe(value[i], true)
    end
    return ("{%s%s}"):format(table.concat(items, ", "), #value > 6 and ", ..." or "")
  elseif type(value) == "table" then
    return next(value) == nil and "an empty table" or "a table"
  end
  return type(value) == "function" and "a function" or tostring(value)
end

---Edits that turn one word into the other, where swapping neighbours counts as one.
---@param a string
---@param b string
---@return integer
local function edit_distance(a, b)
  local rows = {}
  for i = 0, #a do
    local row = { [0] = i }
    for j = 1, #b do
      local above = rows[i - 1]
      row[j] = i == 0 and j
        or math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], rows[i - 2][j - 2] + 1)
      end
    end
    rows[i] = row
  end
  return rows[#a][#b]
end

---The end of a message that proposes the key of `known` nearest to `name`.
---@param name any
---@param known table<string, any>
---@return string
function errors.suggestion(name, known)
  local word, best, least = tostring(name):sub(1, 40):lower(), nil, math.huge
  for candidate in entries(known) do
    -- A first letter is rarely wrong: "uint8" is as far from "bit" as from "u8".
    local distance = edit_distance(word, candidate) + (word:byte() == candidate:byte() and 0 or 0.5)
    if distance < least or distance == least and candidate < best then
      best, least = candidate, distance
    end
  end
  return best and ("; did you mean %q?"):format(best) or ""
end

return errors
