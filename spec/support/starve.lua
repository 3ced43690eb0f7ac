-- Runs pieces of work again and again under failing_malloc.c, which refuses their first allocation, then their
-- second, and so on. Usage, in a scratch folder: gpuimg --memory-limit 64M starve.lua ops|files
local define = require "gpuimg.define"
local example_call = require "spec.support.example_call"
local ffi = require "ffi"
local gi = require "gpuimg"
local kinds = require "gpuimg.kinds"

ffi.cdef "long until_refusal, live_allocations;"
jit.off() -- Compiled code would keep images alive.

local LIMIT = select(3, require("gpuimg.core").device())

-- A request for all the memory makes the pool give up its idle blocks, so that the next run allocates afresh.
local function live_allocations()
  collectgarbage()
  local held = gi.new(1, 1):eval()
  assert(not pcall(gi.eval, gi.new(1024, LIMIT / 1024)))
  held:free()
  collectgarbage()
  collectgarbage()
  return tonumber(ffi.C.live_allocations)
end

-- `work` returns a string. It must be the right one, or else the error must name the cause.
local function starve(name, work)
  local expected = work()
  work() -- A pending input that is computed a second time is kept, which is no leak.
  local before = live_allocations()
  for nth = 1, math.huge do
    ffi.C.until_refusal = nth
    local done, result = pcall(work)
    local refused = ffi.C.until_refusal <= 0
    ffi.C.until_refusal = 0
    local live = live_allocations()
    local fault = done and result ~= expected and "gives a wrong result"
      or not done and not result:lower():find("memory") and "says: " .. result
      or live > before and "leaks"
    if fault then
      io.stderr:write(("%s without its allocation %d %s\n"):format(name, nth, fault))
    end
    before = live
    if not refused then
      return assert(done and nth > 1, name .. " allocates nothing")
    end
  end
end

local function bytes_of(...)
  local parts = {}
  for _, value in ipairs { ... } do
    parts[#parts + 1] = kinds.is_image(value) and value:to_bytes() or type(value) == "number" and value or ""
  end
  return table.concat(parts)
end

local function starve_ops()
  for _, op in ipairs(define.ops) do
    if not op.returns or op.returns:find("Image") or op.family == "Measures" then
      local call, values, options = example_call(op)
      starve(op.name, function()
        return gi.new(1, 1):to_bytes() .. bytes_of(call(values, options))
      end)
    end
  end
end

local function starve_files()
  local function picture(name, channels)
    return gi.noise(40, 30, { type = name, channels = channels })
  end
  local cases = {
    { "a.png", "u8", 3 },
    { "b.png", "bit", 1 },
    { "a.jpg", "u8", 3 },
    { "a.tif", "u16", 1 },
    { "b.tif", "f32", 3, { compression = "lzw" } },
    { "a.ppm", "u16", 3 },
    { "a.npy", "f64", 5 },
  }
  for _, case in ipairs(cases) do
    local path = case[1]
    starve(path, function()
      picture(case[2], case[3]):save(path, case[4])
      return gi.load(path):to_bytes()
    end)
  end
  starve("batch", function()
    gi.batch("{a,b}.png", function(img, path)
      img:erode(3):save("out/" .. path)
    end, {
      on_error = function(_, message)
        error(message)
      end,
    })
    return bytes_of(gi.load "out/a.png", gi.load "out/b.png")
  end)
end

if arg[1] == "ops" then
  starve_ops()
else
  starve_files()
end
