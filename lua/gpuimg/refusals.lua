-- The errors for a call that does not fit its op's descriptor.
local errors = require "gpuimg.errors"

local refusals = {}

local raise, describe = errors.raise, errors.describe

---@param label string
---@param parameter gpuimg.Parameter
---@param value any
---@param maybe_dot? boolean It may be there in place of the image that `img.op(...)` leaves out.
local function refuse(label, parameter, value, maybe_dot)
  local kind, hint = parameter[2], ""
  if kind.takes_image and type(value) == "boolean" then
    hint = "; Lua's == and ~= do not compare pixels: use eq or ne"
  elseif maybe_dot and kind.takes_image and type(value) ~= "userdata" then
    hint = "; a method is called with a colon, not a dot"
  elseif kind.choices and type(value) == "string" then
    hint = errors.suggestion(value, kind.choices)
  end
  raise("%s '%s' must be %s, got %s%s", label, parameter[1], kind.expects, describe(value), hint)
end

---@param op gpuimg.Op
---@param index integer
---@param value any
---@param too_few? boolean The last argument is missing.
function refusals.argument(op, index, value, too_few)
  refuse("argument", op.arguments[index], value, index == 1 and too_few)
end

---@param op gpuimg.Op
---@param name any
---@param value any
function refusals.option(op, name, value)
  local known = {}
  for _, option in ipairs(op.options) do
    known[option[1]] = option
  end
  if not known[name] then
    raise("unknown option %s%s", describe(name), errors.suggestion(name, known))
  end
  refuse("option", known[name], value)
end

---@param op gpuimg.Op
---@param given any What stands where the options belong.
function refusals.options(op, given)
  raise(
    "too many arguments: got %s where only a table of options such as {%s = ...} may follow",
    describe(given),
    op.options[1][1]
  )
end

---Returns if all the values are nil.
---@param op gpuimg.Op
---@param ... any
function refusals.surplus(op, ...)
  local names = {}
  for i, argument in ipairs(op.arguments) do
    names[i] = argument[1]
  end
  names[#names + 1] = op.options and "options" or nil
  for i = 1, select("#", ...) do
    local surplus, hint = select(i, ...), ""
    if type(surplus) ~= "table" then
      hint = "; if it came from a call that returns several values, put that call in parentheses"
    end
    if surplus ~= nil then
      raise("too many arguments: got %s after (%s)%s", describe(surplus), table.concat(names, ", "), hint)
    end
  end
end

return refusals
