-- What an argument or an option may be.
local core = require "gpuimg.core"
local entries = require "gpuimg.entries"
local types = require "gpuimg.types"

---@class gpuimg.Kind
---@field expects string Completes "... must be".
---@field annotation string Its LuaLS type.
---@field accept fun(value: any): any The value to use, or nil.
---@field takes_image? boolean
---@field choices? table<string, any> Names to suggest.

local kinds = {}

---The most rows, and the most samples in a row.
kinds.MAX_EXTENT = 2 ^ 30
kinds.MAX_CHANNELS = 1024

local image_metatable = core.metatable()

---@param value any
---@return boolean
function kinds.is_image(value)
  return getmetatable(value) == image_metatable and type(value) == "userdata" and not core.is_freed(value)
end

---A kind that takes, unchanged, the values that pass a test.
---@param expects string
---@param annotation string
---@param test fun(value: any): any
---@return gpuimg.Kind
function kinds.such_that(expects, annotation, test)
  local function accept(value)
    if test(value) then
      return value
    end
  end
  return { expects = expects, annotation = annotation, accept = accept }
end

---@param name type
---@param expects string
---@return gpuimg.Kind
local function lua_type(name, expects)
  return kinds.such_that(expects, name, function(value)
    return type(value) == name
  end)
end

kinds.number = lua_type("number", "a number")
kinds.boolean = lua_type("boolean", "true or false")
kinds.string = lua_type("string", "a string")
kinds.table = lua_type("table", "a table")
kinds.callback = lua_type("function", "a function")
kinds.path = kinds.such_that("a path", "string", function(value)
  return type(value) == "string" and value ~= ""
end)

---@param low number
---@param high number
---@return gpuimg.Kind
function kinds.integer(low, high)
  return kinds.such_that(("a whole number from %.0f to %.0f"):format(low, high), "integer", function(value)
    return type(value) == "number" and value % 1 == 0 and low <= value and value <= high
  end)
end

---@param low number
---@param high number
---@return gpuimg.Kind
function kinds.within(low, high)
  return kinds.such_that(("a number from %g to %g"):format(low, high), "number", function(value)
    return type(value) == "number" and low <= value and value <= high
  end)
end

---@param most integer
---@return gpuimg.Kind
function kinds.odd(most)
  return kinds.such_that(("an odd number from 1 to %d"):format(most), "integer", function(value)
    return type(value) == "number" and value % 2 == 1 and 1 <= value and value <= most
  end)
end

kinds.finite = kinds.such_that("a finite number", "number", function(value)
  return type(value) == "number" and value - value == 0
end)

kinds.size = kinds.integer(1, kinds.MAX_EXTENT)
kinds.position = kinds.integer(0, kinds.MAX_EXTENT)
kinds.offset = kinds.integer(-2 ^ 53, 2 ^ 53)
kinds.offset.expects = "a whole number"
kinds.channels = kinds.integer(1, kinds.MAX_CHANNELS)

---@param names string[]
---@return gpuimg.Kind
function kinds.choice(names)
  local choices, quoted = {}, {}
  for i, name in ipairs(names) do
    choices[name], quoted[i] = true, ("%q"):format(name)
  end
  local kind = kinds.such_that("one of " .. table.concat(quoted, ", "), table.concat(quoted, "|"), function(value)
    return choices[value]
  end)
  kind.choices = choices
  return kind
end

kinds.type = kinds.choice(types.names)

---The first kind that accepts the value decides.
---@param expects string
---@param ... gpuimg.Kind
---@return gpuimg.Kind
function kinds.either(expects, ...)
  local alternatives, annotations, kind = { ... }, {}, { expects = expects }
  for i, alternative in ipairs(alternatives) do
    annotations[i] = alternative.annotation
    kind.takes_image = kind.takes_image or alternative.takes_image
    kind.choices = kind.choices or alternative.choices
  end
  kind.annotation = table.concat(annotations, "|")
  local first = alternatives[1].accept
  local rest = (alternatives[3] and kinds.either(expects, select(2, ...)) or alternatives[2]).accept
  function kind.accept(value)
    local accepted = first(value)
    if accepted == nil then
      return rest(value)
    end
    return accepted
  end
  return kind
end

---A list of `least` to `most` items, with no other keys.
---@param expects string
---@param item gpuimg.Kind
---@param least integer
---@param most number
---@return gpuimg.Kind
function kinds.list(expects, item, least, most)
  local function accept(value)
    if type(value) ~= "table" or #value < least or #value > most then
      return nil
    end
    local items = {}
    for _ in entries(value) do
      local accepted = item.accept(value[#items + 1])
      if accepted == nil then
        return nil
      end
      items[#items + 1] = accepted
    end
    return items
  end
  local annotation = item.annotation:find("|") and "(%s)[]" or "%s[]"
  return { expects = expects, annotation = annotation:format(item.annotation), accept = accept }
end

---An image whose channel count and type pass a test.
---@param expects string
---@param test? fun(channels: integer, type: gpuimg.Type): boolean
---@return gpuimg.Kind
function kinds.image_with(expects, test)
  local kind = kinds.such_that(expects, "gpuimg.Image", function(value)
    if not (test and kinds.is_image(value)) then
      return kinds.is_image(value)
    end
    local _, _, channels, name = core.shape(value)
    return test(channels, name)
  end)
  kind.takes_image = true
  return kind
end

kinds.image = kinds.image_with("an image")
kinds.integer_image = kinds.image_with("an image of integers (cast it first)", function(_, name)
  return not types.info[name].float
end)
kinds.one_channel = kinds.image_with("an image with one channel (see extract, any and all)", function(channels)
  return channels == 1
end)

---Arrives as a `bit` image.
---@type gpuimg.Kind
kinds.mask = {
  expects = kinds.one_channel.expects,
  annotation = "gpuimg.Image",
  takes_image = true,
  accept = function(value)
    return kinds.one_channel.accept(value) and core.cast(value, "bit")
  end,
}

kinds.numbers = kinds.list("a list of one number per channel", kinds.number, 1, kinds.MAX_CHANNELS)
kinds.pixel = kinds.either("a number or a list of one number per channel", kinds.number, kinds.numbers)
kinds.operand = kinds.either("an image, a number or a list of one number per channel", kinds.image, kinds.pixel)
kinds.border = kinds.either(
  '"replicate", "reflect", "wrap" or a number',
  kinds.choice { "replicate", "reflect", "wrap" },
  kinds.number
)

local pair = kinds.list("", kinds.finite, 2, 2)
kinds.range = kinds.such_that("two different finite numbers, such as {0, 255}", "number[]", function(value)
  return pair.accept(value) and value[1] ~= value[2]
end)

return kinds
