-- Runs every op on images large enough to be cut into bands, and writes a checksum of its results to "digests".
local define = require "gpuimg.define"
local example_call = require "spec.support.example_call"
local ffi = require "ffi"
local gi = require "gpuimg"
local kinds = require "gpuimg.kinds"

ffi.cdef "unsigned long crc32(unsigned long, const char *, unsigned);"

local function digest(value)
  if kinds.is_image(value) then
    local bytes = value:to_bytes()
    return tostring(ffi.C.crc32(0, bytes, #bytes))
  elseif type(value) == "table" then
    local parts = {}
    for key, member in pairs(value) do
      parts[#parts + 1] = key .. "=" .. digest(member)
    end
    table.sort(parts)
    return table.concat(parts, ",")
  end
  return type(value) == "number" and ("%.10g"):format(value) or type(value)
end

local out = assert(io.open("digests", "w"))
for _, op in ipairs(define.ops) do
  local first = op.arguments[1]
  if first and first[2].takes_image and op.name ~= "to_table" then
    local call, values, options = example_call(op)
    for i, value in ipairs(values) do
      if kinds.is_image(value) then
        values[i] = gi.noise(701, 563, { type = value.type, channels = value.channels, seed = i })
      end
    end
    -- Some examples rely on their sizes.
    local results = { pcall(call, values, options) }
    out:write(results[1] and ("%s %s\n"):format(op.name, digest(results):sub(1, 10000)) or "")
  end
end
out:close()
