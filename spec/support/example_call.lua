-- A right call of any op, taken from its example. Examples write files into the working folder.
local core = require "gpuimg.core"
local define = require "gpuimg.define"
local gi = require "gpuimg"

local NAMES = setmetatable({ gi = gi, os = setmetatable({}, { __index = os }) }, { __index = _G })
function NAMES.os.tmpname()
  return "temporary"
end

-- Returns `call(arguments, options)`, then the arguments and the options that the example first gives the op.
return function(op)
  local group, name = op.name:match("^(%w+)%.(.+)")
  local public, values = group and gi[group][name] or gi[op.name], nil
  local homes = { [group and gi[group] or gi] = name or op.name, [define.methods] = op.name }
  homes[core.metatable()] = op.operator
  local before = {}
  for home, key in pairs(homes) do
    before[home] = rawget(home, key)
    rawset(home, key, function(...)
      values = values or { ... }
      return (before[home] or public)(...)
    end)
  end
  setfenv(assert(loadstring(op.example)), NAMES)()
  for home, key in pairs(homes) do
    rawset(home, key, before[home])
  end
  assert(values, "the example of " .. op.name .. " does not call it")
  local last, final = values[#values], op.arguments[#values]
  local has_options = op.options and type(last) == "table" and last[1] == nil and not getmetatable(last)
  has_options = has_options and (not final or final.optional or final.default ~= nil)
  local options = has_options and table.remove(values) or {}
  -- Lua passes the operand of a unary operator twice.
  local count = op.operator and #op.arguments or math.max(#values, #op.arguments)
  local function call(arguments, given)
    local all = { unpack(arguments, 1, count) }
    all[count + 1] = given
    return public(unpack(all, 1, op.options and count + 1 or count))
  end
  return call, { unpack(values, 1, count) }, options
end
