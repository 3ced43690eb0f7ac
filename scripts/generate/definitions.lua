-- Prints the LuaLS definitions of the gpuimg module, from the op descriptors.
require "gpuimg"
local define = require "gpuimg.define"
local kinds = require "gpuimg.kinds"
local manual = require "gpuimg.manual"

local lines = {}

local function add(format, ...)
  lines[#lines + 1] = format:format(...)
end

local function options_class(op)
  return "gpuimg.options." .. op.name
end

local function add_options(op)
  add("\n---@class (exact) %s", options_class(op))
  for _, option in ipairs(op.options) do
    local default = manual.default(option)
    add(
      "---@field %s? %s # %s",
      option[1],
      option[2].annotation,
      option[2].expects .. (default and "; default " .. default or "")
    )
  end
end

-- Options may follow the required arguments directly.
local function add_overload(op, self)
  local parts = { self }
  for i = self and 2 or 1, #op.arguments do
    local argument = op.arguments[i]
    if manual.may_be_left_out(argument) then
      local returns = manual.returns(op)
      parts[#parts + 1] = "options: " .. options_class(op)
      add("---@overload fun(%s)%s", table.concat(parts, ", "), returns == "" and "" or ": " .. returns)
      return
    end
    parts[#parts + 1] = argument[1] .. ": " .. argument[2].annotation
  end
end

local function add_function(op, as_method)
  add("\n---%s\n---```lua\n---%s\n---```", manual.summary(op), op.example:gsub("\n", "\n---"))
  local names = {}
  for i, argument in ipairs(op.arguments) do
    if not as_method or i > 1 or argument.repeated then
      names[#names + 1] = argument.repeated and "..." or argument[1]
      local mark = manual.may_be_left_out(argument) and "?" or ""
      add("---@param %s%s %s # %s", names[#names], mark, argument[2].annotation, argument[2].expects)
    end
  end
  if op.options then
    names[#names + 1] = "options"
    add("---@param options? %s", options_class(op))
    add_overload(op, as_method and "self: gpuimg.Image" or nil)
  end
  if manual.returns(op) ~= "" then
    add("---@return %s", manual.returns(op))
  end
  add("function %s%s(%s) end", as_method and "Image:" or "gi.", op.name, table.concat(names, ", "))
end

add("---@meta gpuimg\n\n---@class gpuimg\nlocal gi = {}\n\n---@class gpuimg.Image")
for _, field in ipairs { "width", "height", "channels" } do
  add("---@field %s integer", field)
end
add("---@field type %s", kinds.type.annotation)
for _, op in ipairs(define.ops) do
  if op.operator then
    local operand = op.arguments[2] and "(" .. op.arguments[2][2].annotation .. ")" or ""
    add("---@operator %s%s: gpuimg.Image", op.operator:sub(3), operand)
  end
end
add("local Image = {}")

local groups = {}
for _, op in ipairs(define.ops) do
  local group = op.name:match("^(%w+)%.")
  if group and not groups[group] then
    groups[group] = true
    add("\ngi.%s = {}", group)
  end
  if op.options then
    add_options(op)
  end
  add_function(op, false)
  if manual.is_method(op) then
    add_function(op, true)
  end
end

-- Users only pass on the values of other classes, such as elements.
local declared = { Image = true, options = true }
for name in table.concat(lines, "\n"):gmatch("gpuimg%.(%a+)") do
  if not declared[name] then
    declared[name] = true
    add("\n---@class gpuimg.%s", name)
  end
end
add("\nreturn gi")
print(table.concat(lines, "\n"))
