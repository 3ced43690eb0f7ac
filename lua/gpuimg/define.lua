-- Gives an op's descriptor its public function, method and operator.
local core = require "gpuimg.core"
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

---@param op gpuimg.Op
---@return function
local function publish(op)
  local call = public_function(op)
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
