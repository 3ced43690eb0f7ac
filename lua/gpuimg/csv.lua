-- Lists of records as CSV text.
local entries = require "gpuimg.entries"
local errors = require "gpuimg.errors"

local LEADING = { "label", "area", "x", "y", "width", "height", "cx", "cy", "min", "max", "mean" }

---@param number number
---@return string
local function number_field(number)
  if number ~= number then
    return ""
  end
  for digits = 15, 16 do
    local text = ("%." .. digits .. "g"):format(number)
    if tonumber(text) == number then
      return text
    end
  end
  return ("%.17g"):format(number)
end

---@param text string
---@return string
local function text_field(text)
  local is_number = text:find("^[-+][%d.][-+%d.eE]*$") and tonumber(text)
  if (text:find("^%s*[-+=@]") or text:find("^[\t\r]")) and not is_number then
    text = "'" .. text
  end
  -- Where spreadsheets split at semicolons or tabs, those would start a cell of their own.
  if text:find('[",;\t\r\n]') then
    return '"' .. text:gsub('"', '""') .. '"'
  end
  return text
end

---@param value any
---@param record integer
---@param key string
---@return string
local function field(value, record, key)
  local kind = type(value)
  if kind == "number" then
    return number_field(value)
  elseif kind ~= "string" and kind ~= "boolean" and kind ~= "nil" then
    local expected = "a number, a string, a boolean or a list of those"
    errors.raise('"%s" of record %d must be %s, got %s', key, record, expected, errors.describe(value))
  end
  return value == nil and "" or text_field(tostring(value))
end

---@param records table[]
---@return string[]
local function default_columns(records)
  local present, columns, others = {}, {}, {}
  for i, record in ipairs(records) do
    for key in entries(record) do
      if type(key) ~= "string" then
        errors.raise("record %d must have names for keys, as in {area = 5}, got the key %s", i, errors.describe(key))
      end
      present[key] = true
    end
  end
  for _, key in ipairs(LEADING) do
    if present[key] then
      table.insert(columns, key)
    end
    present[key] = nil
  end
  for key in entries(present) do
    table.insert(others, key)
  end
  table.sort(others)
  return table.move(others, 1, #others, #columns + 1, columns)
end

---@param value any
---@return boolean
local function is_list(value)
  return type(value) == "table" and (value[1] ~= nil or next(value) == nil)
end

---@param fields string[]
---@return string
local function line(fields)
  if #fields == 1 and fields[1] == "" then
    return '""\n'
  end -- Readers skip a blank line.
  return table.concat(fields, ",") .. "\n"
end

---@param records table[]
---@param columns? string[]
---@return string
return function(records, columns)
  columns = columns or default_columns(records)
  local header, widths = {}, {} -- A column that holds lists is spread over as many as the longest has.
  for _, key in ipairs(columns) do
    for _, record in ipairs(records) do
      if is_list(record[key]) then
        widths[key] = math.max(widths[key] or 1, #record[key])
      end
    end
    for i = 1, widths[key] or 1 do
      table.insert(header, text_field(widths[key] and key .. "_" .. i - 1 or key))
    end
  end
  local lines = { #header > 0 and line(header) or "" }
  for number, record in ipairs(records) do
    local fields = {}
    for _, key in ipairs(columns) do
      local values = is_list(record[key]) and record[key] or { record[key] }
      for i = 1, widths[key] or 1 do
        fields[#fields + 1] = field(values[i], number, key)
      end
    end
    lines[number + 1] = line(fields)
  end
  return table.concat(lines)
end
