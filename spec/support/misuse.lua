-- Spoils one argument or option at a time in the call that an op's example makes.
-- Usage, in a scratch folder: gpuimg misuse.lua FAMILY
-- It writes each fault to "faults", and each call to "calls" before making it, so that a crash or a hang has a name.
local core = require "gpuimg.core"
local define = require "gpuimg.define"
local describe = require("gpuimg.errors").describe
local example_call = require "spec.support.example_call"
local gi = require "gpuimg"

local faults, calls = assert(io.open("faults", "w")), assert(io.open("calls", "w"))
faults:setvbuf("no")
calls:setvbuf("no")

local NAN, NOTHING = 0 / 0, {}
local NUMBERS = { 0, -1, 0.5, 1e-320, 2 ^ 30, 2 ^ 31, -2 ^ 31, 2 ^ 32 + 1, 2 ^ 53, 1e308, 1 / 0, -1 / 0, NAN }
local OTHERS = { NOTHING, true, false, "", "3", "%s\0", {}, { {} }, { a = 1 }, { 1, 2 }, type, io.stdin }
local freed = gi.new(2, 2)
freed:free()

local SPOILERS = { freed, gi.noise(3, 2), gi.noise(3, 2, { type = "f32", channels = 3 }) }
for _, list in ipairs { NUMBERS, OTHERS } do
  table.move(list, 1, #list, #SPOILERS + 1, SPOILERS)
end

local function retyped(name, channels)
  return function(img)
    return gi.noise(img.width, img.height, { type = name, channels = channels or img.channels })
  end
end

local function resized(width, height)
  return function(img)
    return gi.noise(width, height, { type = img.type, channels = img.channels })
  end
end

local function filled(value, name)
  return function(img)
    return gi.new(img.width, img.height, { type = name or img.type, channels = img.channels, fill = value })
  end
end

local RESHAPERS = { resized(1, 1), resized(1, 37), resized(37, 1), retyped("u8", 2), retyped("u16", 5), filled(0) }
table.move({ filled(NAN, "f32"), filled(1 / 0, "f32"), filled(-1e300, "f64") }, 1, 3, #RESHAPERS + 1, RESHAPERS)
for _, name in ipairs(require("gpuimg.types").names) do
  RESHAPERS[#RESHAPERS + 1] = retyped(name)
end

local function is_image(value)
  return getmetatable(value) == core.metatable()
end

local function with(original, key, value)
  local copy = {}
  for name, kept in pairs(original) do
    copy[name] = kept
  end
  copy[key] = value
  if value == NOTHING then
    copy[key] = nil
  end
  return copy
end

-- What may stand in for a value: anything wrong, an image of another shape, or a table with a wrong first member.
local function spoiled(value)
  local list = { unpack(SPOILERS) }
  if is_image(value) then
    for _, reshape in ipairs(RESHAPERS) do
      list[#list + 1] = reshape(value)
    end
  elseif type(value) == "table" and not getmetatable(value) then
    for key in pairs(value[1] ~= nil and { true } or value) do
      for _, member in ipairs(spoiled(value[key])) do
        list[#list + 1] = with(value, key, member)
      end
    end
  end
  return list
end

local function compute(...)
  for _, result in pairs { ... } do
    if is_image(result) then
      result:eval()
    end
  end
end

local function text_of(value, depth)
  if type(value) ~= "table" or depth == 0 then
    return describe(value)
  end
  local parts = {}
  for key, member in pairs(value) do
    parts[#parts + 1] = #parts < 9 and ("%s = %s"):format(key, text_of(member, depth - 1)) or nil
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

-- A clear error has the caller's line and the op's name, and is none of Lua's own.
local function is_clear(op, message)
  local name, cause = message:match("^[^:]*spec/support/[%w_]+%.lua:%d+: ([%w_.]+): (.+)")
  local from_lua = cause and (cause:find("attempt to") or cause:find("bad argument"))
  return not from_lua and (name == op.name or name == "eval" and cause:find("^out of memory"))
end

local function misuse(op)
  local call, values, options = example_call(op)
  local count = math.max(#values, #op.arguments)
  local function try(arguments, given)
    local text = op.name .. text_of(arguments, 4) .. text_of(given, 3)
    calls:write(text, "\n")
    local done, message = pcall(function()
      compute(call(arguments, given))
    end)
    if not done and not is_clear(op, tostring(message)) then
      faults:write(text, ": ", tostring(message), "\n")
    end
    return done, message
  end

  assert(try(values, options))
  for i = 1, count do
    for _, value in ipairs(spoiled(values[i])) do
      try(with(values, i, value), options)
    end
  end
  for _, option in ipairs(op.options or {}) do
    local choices = { unpack(spoiled(options[option[1]])) }
    for choice in pairs(option[2].choices or {}) do
      choices[#choices + 1] = choice
    end
    for _, value in ipairs(choices) do
      try(values, with(options, option[1], value))
    end
  end
  -- All images at once, which gets past the check that they match.
  for _, reshape in ipairs(RESHAPERS) do
    local all = values
    for i, value in ipairs(values) do
      all = is_image(value) and not core.is_freed(value) and with(all, i, reshape(value)) or all
    end
    try(all, options)
  end
end

local function bytes_in_use()
  collectgarbage()
  collectgarbage()
  return gi.stats().bytes
end

for _, spoiler in ipairs(SPOILERS) do
  compute(spoiler ~= freed and spoiler)
end
jit.off() -- Compiled code would keep images alive.
for _, op in ipairs(define.ops) do
  -- free would take the spoilers with it.
  if op.family == arg[1] and op.name ~= "free" then
    local before = bytes_in_use()
    misuse(op)
    if bytes_in_use() > before then
      faults:write(op.name, " leaks images\n")
    end
  end
end
