-- Prints and loads an op's public function, which checks the arguments and calls `run`.
--
-- On a small image a loop over the descriptor would take as long as the kernel, so each op has code of its own.
local core = require "gpuimg.core"
local entries = require "gpuimg.entries"
local refusals = require "gpuimg.refusals"

local FUNCTION = [[
local op, refuse, entries, share, are_options, accept_option, $acceptors = ...

-- Freeing a result must not free the input of an op that had nothing to do.
local function with_own_handle($values, ...)
  local result = ...
  if type(result) == "userdata" and not op.same_handle and ($is_a_value) then
    return share(result), select(2, ...)
  end
  return ...
end

return function($parameters...)
  local $values
  $checks
  return with_own_handle($values, op.run($arguments))
end]]

local SURPLUS = [[if select("#", ...) > 0 then refuse.surplus(op, ...) end]]
local EARLY_OPTIONS = [[if $later == nil and are_options(given#) then chosen, given# = given#, nil end]]
local DEFAULT = [[if given# == nil then value# = op.arguments[#].default else $check end]]
local ARGUMENT = [[
  value# = accept#(given#)
  if value# == nil then refuse.argument(op, #, given#, $last == nil) end]]

local REPEATED = [[
  local more = { ... }
  for i = 1, select("#", ...) do
    more[i] = accept$count(more[i])
    if more[i] == nil then refuse.argument(op, $count, (select(i, ...))) end
  end]]

local OPTIONS = [[
  local options = { $defaults }
  if chosen ~= nil then
    if type(chosen) ~= "table" or chosen[1] ~= nil then refuse.options(op, chosen) end
    for name, value in entries(chosen) do
      options[name] = accept_option[name] and accept_option[name](value)
      if options[name] == nil then refuse.option(op, name, value) end
    end
  end]]

---@param value any
---@return boolean
local function are_options(value)
  return type(value) == "table" and value[1] == nil and getmetatable(value) == nil
end

---@param template string
---@param words table<string, string|integer> For each `$word`.
---@return string
local function filled(template, words)
  return (template:gsub("%$([%a_]+)", words))
end

---The pattern with each number from `first` to `last` for its "#".
---@param pattern string
---@param first integer
---@param last integer
---@param separator string
---@return string
local function numbered(pattern, first, last, separator)
  local items = {}
  for i = first, last do
    items[#items + 1] = pattern:gsub("#", i)
  end
  return table.concat(items, separator)
end

---@param op gpuimg.Op
---@param i integer
---@return string
local function argument_check(op, i)
  local argument, count = op.arguments[i], #op.arguments
  local check = filled(ARGUMENT, { last = "given" .. count })
  if argument.optional or argument.default ~= nil then
    check = filled(DEFAULT, { check = check })
    if op.options then
      check = filled(EARLY_OPTIONS, { later = numbered("given# == nil and ", i + 1, count, "") .. "chosen" })
        .. " "
        .. check
    end
  end
  return numbered(check, i, i, "")
end

---@param op gpuimg.Op
---@return function
return function(op)
  local count, acceptors, accept_option, defaults = #op.arguments, {}, {}, {}
  local repeats = count > 0 and op.arguments[count].repeated
  local checks = { not repeats and SURPLUS or nil }
  for i, argument in ipairs(op.arguments) do
    acceptors[i] = argument[2].accept
    table.insert(checks, argument_check(op, i))
  end
  for i, option in ipairs(op.options or {}) do
    accept_option[option[1]] = option[2].accept
    defaults[i] = ("[%q] = op.options[%d].default"):format(option[1], i)
  end
  local arguments = { count > 0 and numbered("value#", 1, count, ", ") or nil }
  if repeats or op.options then
    table.insert(
      checks,
      filled(repeats and REPEATED or OPTIONS, { count = count, defaults = table.concat(defaults, ", ") })
    )
    table.insert(arguments, repeats and "unpack(more)" or "options")
  end
  local source = filled(FUNCTION, {
    acceptors = numbered("accept#", 1, math.max(count, 1), ", "),
    values = numbered("value#", 1, math.max(count, 1), ", "),
    is_a_value = numbered("rawequal(result, value#)", 1, math.max(count, 1), " or "),
    parameters = numbered("given#, ", 1, count, "") .. (op.options and "chosen, " or ""),
    checks = table.concat(checks, "\n"),
    arguments = table.concat(arguments, ", "),
  })
  local make = assert(load(source, "=[gpuimg.public]"))
  return make(op, refusals, entries, core.share, are_options, accept_option, unpack(acceptors))
end
