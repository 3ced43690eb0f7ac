-- Erosion and dilation, which stand for all of flat morphology.
local bench = require "bench"
local gi = require "gpuimg"

local OPS = {
  erode = { npp = "Erode", extreme = "Min", ndimage = "minimum" },
  dilate = { npp = "Dilate", extreme = "Max", ndimage = "maximum" },
}

-- Repeating the edge gives what ignoring the outside does.
local SEPARABLE = [[
  rows = cp.empty_like(a)
  nppi.Filter{extreme}Border_{form}(*npp.window(a, rows, {n}, 1))
  nppi.Filter{extreme}Border_{form}(*npp.window(rows, out, 1, {n}))]]
local THREE = "nppi.{npp}3x3Border_{form}(a, npp.size(a), npp.Pair(0, 0), out, npp.size(a), npp.REPLICATE)"
local MASKED = "nppi.{npp}Border_{form}(*npp.window(a, out, {n}, {n}, cells))"
local UNFOLDED = "F.pad(a, ({n} // 2,) * 4, value=255).unfold(1, {n}, 1).amin(-1).unfold(0, {n}, 1).amin(-1)"
local DISK = "y, x = np.mgrid[:{n}, :{n}] - {n} // 2; disk = (x * x + y * y <= ({n} // 2) ** 2).astype('u1')"

---Noise, or for `bit` a mask that neither op leaves blank.
---@param type gpuimg.Type
---@param channels integer
---@param op string
---@return bench.Maker
local function input(type, channels, op)
  return type ~= "bit" and bench.noise(type, channels)
    or function(width, height, seed)
      local noise = gi.noise(width, height, { type = "u16", seed = seed })
      return op == "erode" and noise:gt(100) or noise:lt(100)
    end
end

---@param op string
---@param case {size: integer?, radius: integer?, type: gpuimg.Type?, channels: integer?, border: string?}
local function add(op, case)
  local type, channels, n = case.type or "u8", case.channels or 1, case.size or 2 * case.radius + 1
  local words = { op = op, n = n, form = bench.npp_suffix(type, channels), flat = channels > 1 and ", 1" or "" }
  local function code(text)
    return (text:gsub("{(%a+)}", setmetatable(words, { __index = OPS[op] })))
  end
  local element, options = case.size or gi.se.disk(case.radius), case.border and { border = case.border }
  local peers
  if case.border then
    peers = { cupy = code "ndimage.{ndimage}_filter(a, {n}, output=out, mode='wrap')" }
  elseif case.size then
    peers = {
      npp = code(n == 3 and THREE or SEPARABLE),
      cupy = code "ndimage.{ndimage}_filter(a, ({n}, {n}{flat}), output=out, mode='nearest')",
      torch = op == "erode" and words.form == "8u_C1R" and type ~= "bit" and n <= 15 and code(UNFOLDED) or nil,
      opencv = code "cv2.{op}(a, np.ones(({n}, {n}), 'u1'), dst=out)",
    }
  else
    peers = {
      npp = { setup = code(DISK .. "; cells = cp.asarray(disk.ravel())"), code(MASKED) },
      cupy = {
        setup = code(DISK .. "; cells = cp.asarray(disk)"),
        code "ndimage.{ndimage}_filter(a, footprint=cells, output=out, mode='nearest')",
      },
      opencv = { setup = code(DISK), code "cv2.{op}(a, disk, dst=out)" },
    }
  end
  bench.case {
    name = ("%s(%s%s), %s%s"):format(
      op,
      case.size or ("disk(%d)"):format(case.radius),
      case.border and ", " .. case.border or "",
      type,
      channels == 3 and " RGB" or ""
    ),
    inputs = { { "a", input(type, channels, op) } },
    run = function(a)
      return gi[op](a, element, options)
    end,
    peers = peers,
  }
end

for _, size in ipairs { 3, 7, 15, 31, 63, 127, 255, 1001 } do
  add("erode", { size = size })
end
for _, radius in ipairs { 1, 3, 7, 15, 16, 31 } do
  add("erode", { radius = radius })
end
for _, case in ipairs {
  { size = 15, channels = 3 },
  { size = 15, type = "u16" },
  { size = 15, type = "f32" },
  { size = 15, type = "bit" },
  { radius = 15, type = "bit" },
  { size = 15, border = "wrap" },
} do
  add("erode", case)
end
for _, case in ipairs { { size = 3 }, { size = 15 }, { size = 127 }, { radius = 7 }, { size = 15, type = "bit" } } do
  add("dilate", case)
end
