-- Prints and loads an op's public function.
--
-- The commonest call gives every argument, rightly, and no options. On a small image a general check would take as long
-- as the kernel. So each op has code of its own for that call, with no loop, which is what the JIT compiles well.
local core = require "gpuimg.core"

local TEMPLATE = [[
local op, bind, share, $acceptors = ...

-- Freeing a result must not free the input of an op that had nothing to do.
local function with_own_handle($values, ...)
  local result = ...
  if type(result) == "userdata" and not op.same_handle and ($is_a_value) then
    return share(result), select(2, ...)
  end
  return ...
end

return function(...)
  local $values = ...
  if select("#", ...) == $count and accept1 then
    $values = $accepted
    if $all_accepted then
      return with_own_handle($values, op.run($values $defaults))
    end
  end
  local given = { ... }
  return with_own_handle($values, op.run(unpack(given, 1, bind(op, given, select("#", ...)))))
end]]

---@param op gpuimg.Op
---@param bind fun(op: gpuimg.Op, values: any[], given: integer): integer Checks any other call.
---@return function
return function(op, bind)
  local acceptors, defaults = {}, {}
  for i, argument in ipairs(op.arguments) do
    acceptors[i] = argument[2].accept
  end
  for i, option in ipairs(op.options or {}) do
    defaults[i] = ("[%q] = op.options[%d].default"):format(option[1], i)
  end
  local function for_each_argument(pattern, separator)
    local items = {}
    for i = 1, math.max(#acceptors, 1) do
      items[i] = pattern:gsub("#", i)
    end
    return table.concat(items, separator)
  end
  local source = TEMPLATE:gsub("%$([%a_]+)", {
    count = #acceptors,
    acceptors = for_each_argument("accept#", ", "),
    values = for_each_argument("value#", ", "),
    accepted = for_each_argument("accept#(value#)", ", "),
    all_accepted = for_each_argument("value# ~= nil", " and "),
    is_a_value = for_each_argument("rawequal(result, value#)", " or "),
    defaults = op.options and (", { %s }"):format(table.concat(defaults, ", ")) or "",
  })
  return assert(load(source, "=[gpuimg.public]"))(op, bind, core.share, unpack(acceptors))
end
