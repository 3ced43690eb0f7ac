-- Turns an op's descriptor into a public function that checks its arguments.
local core = require "gpuimg.core"
local entries = require "gpuimg.entries"
local errors = require "gpuimg.errors"
local public_function = require "gpuimg.public"

---`{ name, kind }`. An option, and an argument with a default, may be left out.
---@class gpuimg.Parameter
---@field [1] string
---@field [2] gpuimg.Kind
---@field default? any
---@field optional? boolean May be left out, though it has no default.
---@field repeated? boolean The last argument, given once or more.

---@class gpuimg.Op
---@field name string As in `gi.name`; "se.disk" makes `gi.se.disk`.
---@field arguments gpuimg.Parameter[]
---@field options? gpuimg.Parameter[] `run` gets them in a table after the arguments, defaults filled in.
---@field returns? string LuaLS types; one image if left out, "" for nothing.
---@field operator? string The metamethod that it also serves.
---@field same_handle? boolean It may return the handle that it was given.
---@field help string
---@field example string Code that runs with nothing but `gi`.
---@field run function
---@field family? string Set by `define.family`.

local define = {}

---The table that `require "gpuimg"` returns.
---@type table<string, any>
define.functions = {}
---@type table<string, function>
define.methods = {}
---@type gpuimg.Op[]
define.ops = {}

local raise, describe = errors.raise, errors.describe

---@param parameter gpuimg.Parameter
---@param value any
---@param label string
---@param first? boolean It may be there in place of the image that `img.op(...)` leaves out.
---@return any
local function checked(parameter, value, label, first)
  local kind = parameter[2]
  local accepted = kind.accept(value)
  if accepted == nil then
    local hint = ""
    if kind.takes_image and type(value) == "boolean" then
      hint = "; Lua's == and ~= do not compare pixels: use eq or ne"
    elseif first and kind.takes_image and type(value) ~= "userdata" then
      hint = "; a method is called with a colon, not a dot"
    elseif kind.choices and type(value) == "string" then
      hint = errors.suggestion(value, kind.choices)
    end
    raise("%s '%s' must be %s, got %s%s", label, parameter[1], kind.expects, describe(value), hint)
  end
  return accepted
end

---@param op gpuimg.Op
---@param given any
---@return table
local function checked_options(op, given)
  local options = {}
  for _, option in ipairs(op.options) do
    options[option[1]] = option.default
  end
  if given == nil then
    return options
  elseif type(given) ~= "table" or given[1] ~= nil then
    raise(
      "too many arguments: got %s where only a table of options such as {%s = ...} may follow",
      describe(given),
      op.options[1][1]
    )
  end
  local known = {}
  for _, option in ipairs(op.options) do
    known[option[1]] = option
  end
  for name, value in entries(given) do
    if not known[name] then
      raise("unknown option %s%s", describe(name), errors.suggestion(name, known))
    end
    options[name] = checked(known[name], value, "option")
  end
  return options
end

---@param value any
---@return boolean
local function looks_like_options(value)
  return type(value) == "table" and value[1] == nil and getmetatable(value) == nil
end

---@param op gpuimg.Op
---@param surplus any
local function refuse_surplus(op, surplus)
  local names = {}
  for i, argument in ipairs(op.arguments) do
    names[i] = argument[1]
  end
  names[#names + 1] = op.options and "options" or nil
  local hint = ""
  if type(surplus) ~= "table" then
    hint = "; if it came from a call that returns several values, put that call in parentheses"
  end
  raise("too many arguments: got %s after (%s)%s", describe(surplus), table.concat(names, ", "), hint)
end

---Replaces the values by what `run` gets, and returns their number.
---@param op gpuimg.Op
---@param values any[]
---@param given integer
---@return integer
local function bind(op, values, given)
  local arguments = op.arguments
  local count = #arguments
  if count > 0 and arguments[count].repeated then
    count = math.max(count, given)
  end
  local slots = op.options and count + 1 or count
  for i = slots + 1, given do
    if values[i] ~= nil then
      refuse_surplus(op, values[i])
    end
  end
  for i = 1, count do
    local argument = arguments[i] or arguments[#arguments]
    local optional = argument.optional or argument.default ~= nil
    if optional and op.options and i == given and looks_like_options(values[i]) then
      values[slots], values[i] = values[i], nil
    end
    if optional and values[i] == nil then
      values[i] = argument.default
    else
      values[i] = checked(argument, values[i], "argument", i == 1 and given < count)
    end
  end
  if op.options then
    values[slots] = checked_options(op, values[slots])
  end
  return slots
end

---@param op gpuimg.Op
---@return function
local function publish(op)
  local call = public_function(op, bind)
  -- Else a script's inner loop, as over a stencil's taps, has the JIT start a trace and drop it at every call.
  jit.off(call)
  errors.public_names[call] = op.name
  table.insert(define.ops, op)

  local group, name = op.name:match("^(%w+)%.(.+)")
  if group then
    define.functions[group] = rawget(define.functions, group) or {}
    define.functions[group][name] = call
  else
    define.functions[op.name] = call
    define.methods[op.name] = op.arguments[1] and op.arguments[1][2].takes_image and call or nil
  end
  if op.operator then
    -- Lua passes the operand of a unary operator twice.
    core.metatable()[op.operator] = #op.arguments == 2 and call or function(a)
      return call(a)
    end
  end
  return call
end

---Returns the function that defines ops under this heading of the help.
---@param title string
---@return fun(op: gpuimg.Op): function
function define.family(title)
  return function(op)
    op.family = title
    return publish(op)
  end
end

return define
