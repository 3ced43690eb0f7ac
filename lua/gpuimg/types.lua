-- The sample types, and the rules that choose one for a result.
local core = require "gpuimg.core"
local ffi = require "ffi"

local types = {}

---@type gpuimg.Type[]
types.names = { "bit", "u8", "i8", "u16", "i16", "u32", "i32", "f32", "f64" }

---@class gpuimg.TypeInfo
---@field bits integer
---@field float boolean
---@field lowest number
---@field highest number

---@type table<gpuimg.Type, gpuimg.TypeInfo>
types.info = {}
for _, name in ipairs(types.names) do
  local bits, float = tonumber(name:sub(2)) or 1, name:find("^f") ~= nil
  local lowest = float and -math.huge or name:find("^i") and -2 ^ (bits - 1) or 0
  types.info[name] =
    { bits = bits, float = float, lowest = lowest, highest = float and math.huge or lowest + 2 ^ bits - 1 }
end

---An image's type; nil for a number or a list.
---@param operand gpuimg.Operand?
---@return gpuimg.Type?
function types.of(operand)
  return type(operand) == "userdata" and select(4, core.shape(operand --[[@as gpuimg.Image]])) or nil
end

local BEYOND_F32 = { u32 = true, i32 = true, f64 = true }

---The type in which arithmetic on these operands is done.
---@param a gpuimg.Operand
---@param b? gpuimg.Operand
---@return gpuimg.Type
function types.arithmetic(a, b)
  return (BEYOND_F32[types.of(a)] or BEYOND_F32[types.of(b)]) and "f64" or "f32"
end

---What a type must hold: whole numbers from `low` to `high`, or anything that needs a float.
---@class gpuimg.Needs
---@field low number
---@field high number
---@field float? boolean
---@field beyond_f32? boolean

local single = ffi.new("float[1]")

---@param needs gpuimg.Needs
---@param value number
local function need_number(needs, value)
  single[0] = value
  if value % 1 == 0 and math.abs(value) <= 2 ^ 53 then
    needs.low, needs.high = math.min(needs.low, value), math.max(needs.high, value)
    needs.beyond_f32 = needs.beyond_f32 or single[0] ~= value
  else
    needs.float = true
    needs.beyond_f32 = needs.beyond_f32 or math.abs(single[0]) == math.huge and math.abs(value) < math.huge
  end
end

---@param needs gpuimg.Needs
---@param name gpuimg.Type
local function need_type(needs, name)
  local info = types.info[name]
  needs.low, needs.high = math.min(needs.low, info.lowest), math.max(needs.high, info.highest)
  needs.beyond_f32 = needs.beyond_f32 or BEYOND_F32[name]
end

---The smallest type that holds all the operands: at least u8 if none is an image.
---@param ... gpuimg.Operand
---@return gpuimg.Type
function types.common(...)
  local a, b, third = ...
  local same = types.of(a)
  if same and same == types.of(b) and not third then
    return same
  end
  local needs, first = { low = 0, high = 0 }, 2
  for i = 1, select("#", ...) do
    local operand = select(i, ...)
    local name = types.of(operand)
    if name then
      need_type(needs, name)
      first = 1
    else
      for _, value in ipairs(type(operand) == "table" and operand or { operand }) do
        need_number(needs, value)
      end
    end
  end
  for i = first, #types.names do
    local info = types.info[types.names[i]]
    if not (info.float or needs.float) and info.lowest <= needs.low and needs.high <= info.highest then
      return types.names[i]
    end
  end
  return needs.beyond_f32 and "f64" or "f32"
end

return types
