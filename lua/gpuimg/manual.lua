-- The op descriptors, arranged for `help`, the reference page and the editor definitions.
local define = require "gpuimg.define"

local manual = {}

---@class gpuimg.Family
---@field title string
---@field ops gpuimg.Op[]

---What every script starts with comes first.
local FIRST = { Images = "1", Files = "2" }

---@return gpuimg.Family[]
function manual.families()
  local families, by_title = {}, {}
  for _, op in ipairs(define.ops) do
    if not by_title[op.family] then
      by_title[op.family] = { title = op.family, ops = {} }
      table.insert(families, by_title[op.family])
    end
    table.insert(by_title[op.family].ops, op)
  end
  table.sort(families, function(a, b)
    return (FIRST[a.title] or a.title) < (FIRST[b.title] or b.title)
  end)
  return families
end

---@param op gpuimg.Op
---@return boolean
function manual.is_method(op)
  return define.methods[op.name] ~= nil
end

---@param parameter gpuimg.Parameter
---@return boolean
function manual.may_be_left_out(parameter)
  return parameter.optional or parameter.default ~= nil
end

---@param value any
---@return string
local function literal(value)
  if type(value) ~= "table" then
    return type(value) == "string" and ("%q"):format(value) or tostring(value)
  end
  local items = {}
  for i, item in ipairs(value) do
    items[i] = literal(item)
  end
  return "{" .. table.concat(items, ", ") .. "}"
end

---@param parameter gpuimg.Parameter
---@return string?
function manual.default(parameter)
  return parameter.default ~= nil and literal(parameter.default) or nil
end

---Such as `img:erode(element, {iterations = 1, border = ...})`.
---@param op gpuimg.Op
---@return string
function manual.signature(op)
  local parts, options = {}, {}
  for i, argument in ipairs(op.arguments) do
    local default = manual.default(argument)
    parts[i] = (manual.may_be_left_out(argument) and "[%s]" or "%s"):format(
      argument[1] .. (default and " = " .. default or "")
    )
    parts[i + 1] = argument.repeated and argument[1] ~= "..." and "..." or nil
  end
  for i, option in ipairs(op.options or {}) do
    options[i] = option[1] .. " = " .. (manual.default(option) or "...")
  end
  parts[#parts + 1] = op.options and "{" .. table.concat(options, ", ") .. "}"
  local as_method = manual.is_method(op) and parts[1] ~= "..."
  local owner = as_method and table.remove(parts, 1) .. ":" or "gi."
  return ("%s%s(%s)"):format(owner, op.name, table.concat(parts, ", "))
end

---The arguments, then the options.
---@param op gpuimg.Op
---@return gpuimg.Parameter[]
function manual.parameters(op)
  local parameters = { unpack(op.arguments) }
  for _, option in ipairs(op.options or {}) do
    parameters[#parameters + 1] = option
  end
  return parameters
end

---@param op gpuimg.Op
---@return string annotation Empty if it returns nothing.
function manual.returns(op)
  return op.returns or "gpuimg.Image"
end

---@param op gpuimg.Op
---@return string
function manual.summary(op)
  return (op.help:gsub("%s+", " "))
end

return manual
