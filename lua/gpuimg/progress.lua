-- A progress bar on standard error, redrawn in place.
local core = require "gpuimg.core"

local BAR_WIDTH = 24
local ERASE_BELOW, UP, NO_WRAP, WRAP = "\27[J", "\27[A", "\27[?7l", "\27[?7h"

---@class gpuimg.Progress
---@field total integer
---@field shown boolean
---@field start number
local Progress = {}
Progress.__index = Progress

---@param total integer
---@param shown boolean
---@return gpuimg.Progress
function Progress.new(total, shown)
  return setmetatable({ total = total, shown = shown, start = core.clock() }, Progress)
end

---@param seconds number
---@return string
local function duration(seconds)
  seconds = math.ceil(seconds)
  local minutes = math.floor(seconds / 60)
  if minutes < 60 then
    return ("%d:%02d"):format(minutes, seconds % 60)
  end
  return ("%d:%02d:%02d"):format(math.floor(minutes / 60), minutes % 60, seconds % 60)
end

---@param done integer At least 1.
function Progress:update(done)
  if not self.shown then
    return
  end
  local rate, filled = done / (core.clock() - self.start), math.floor(BAR_WIDTH * done / self.total)
  local line = ("[%s%s] %d/%d  %.1f files/s  %s left"):format(
    ("#"):rep(filled),
    ("-"):rep(BAR_WIDTH - filled),
    done,
    self.total,
    rate,
    duration((self.total - done) / rate)
  )
  -- The cursor stays on the line above the bar, so that a script's own output starts on a clean one.
  io.stderr:write(ERASE_BELOW .. "\n" .. NO_WRAP .. line .. WRAP .. UP .. "\r")
end

function Progress:clear()
  if self.shown then
    io.stderr:write(ERASE_BELOW)
  end
end

return Progress
