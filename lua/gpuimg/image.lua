-- How an image behaves as a Lua value.
local core = require "gpuimg.core"
local define = require "gpuimg.define"
local entries = require "gpuimg.entries"
local errors = require "gpuimg.errors"

local FIELDS = { width = 1, height = 2, channels = 3, type = 4 }

local metatable, methods = core.metatable(), define.methods

---@param img gpuimg.Image
---@param key any
---@return any
function metatable.__index(img, key)
  if methods[key] then
    return methods[key]
  elseif FIELDS[key] then
    return (select(FIELDS[key], core.shape(img)))
  elseif rawget(define.functions, key) then
    errors.raise("%s takes no image first, so it is not a method; call gi.%s", key, key)
  elseif type(key) == "number" then
    errors.raise("an image cannot be indexed; use get(x, y), extract(channel) or to_table()")
  end
  local known = {}
  for _, names in ipairs { methods, FIELDS } do
    for name in entries(names) do
      known[name] = true
    end
  end
  errors.raise("an image has no method or field %s%s", errors.describe(key), errors.suggestion(key, known))
end

function metatable.__newindex()
  errors.raise("an image cannot be changed; every call returns a new one")
end

function metatable.__lt()
  errors.raise("Lua's < and > do not compare pixels: use lt, le, gt or ge")
end
metatable.__le = metatable.__lt

---@param img gpuimg.Image
---@return string
function metatable.__tostring(img)
  if core.is_freed(img) then
    return "image (freed)"
  end
  local width, height, channels, name = core.shape(img)
  return ("image %dx%d, %d channel%s, %s"):format(width, height, channels, channels == 1 and "" or "s", name)
end

return metatable
