-- Gives gpuimg.core the two functions that only read a handle. Every call needs them several times, and through the FFI
-- they cost next to nothing, where a C function would end the JIT's trace.
---@class gpuimg.core
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local ffi = require "ffi"
local types = require "gpuimg.types"

-- A handle holds a pointer to a Node (runtime/graph/node.h), which starts with its Shape.
local HANDLE = ffi.typeof "const struct { int width, height, channels, type; } **"

local metatable, names = core.metatable(), types.names

---@param img gpuimg.Image
---@return any node NULL if the image has been freed.
local function node_of(img)
  assert(getmetatable(img) == metatable, "not an image")
  return ffi.cast(HANDLE, img --[[@as ffi.cdata*]])[0]
end

---@param img gpuimg.Image
---@return boolean
function core.is_freed(img)
  return node_of(img) == nil
end

---@param img gpuimg.Image
---@return integer width
---@return integer height
---@return integer channels
---@return gpuimg.Type
function core.shape(img)
  local node = node_of(img)
  if node == nil then
    errors.raise("the image has been freed")
  end
  return node.width, node.height, node.channels, names[node.type + 1]
end
