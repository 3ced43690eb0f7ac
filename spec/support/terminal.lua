-- gpuimg in a real pseudo-terminal: a tmux server of its own, which types keys and tells what is on the screen.
local files = require "spec.support.files"
local gi = require "gpuimg"

local PATIENCE_SECONDS = 60

local Terminal = {}
Terminal.__index = Terminal

function Terminal:tmux(...)
  local words = { "tmux -u -f /dev/null -S", files.quote(self.socket) }
  for _, word in ipairs { ... } do
    words[#words + 1] = files.quote(word)
  end
  return files.shell(table.concat(words, " "))
end

function Terminal:screen()
  return (self:tmux("capture-pane", "-p", "-J"):gsub(" +\n", "\n"):gsub("%s+$", ""))
end

-- Waits until the screen ends with this text.
function Terminal:expect(ending)
  local deadline = gi.clock() + PATIENCE_SECONDS
  while self:screen():sub(-#ending) ~= ending do
    assert(gi.clock() < deadline, ("the screen does not end with\n%s\nbut is\n%s"):format(ending, self:screen()))
    files.shell("sleep 0.02")
  end
end

function Terminal:type(text)
  self:tmux("send-keys", "-l", "--", text)
end

-- By tmux's names, such as "Up" and "C-a".
function Terminal:press(...)
  self:tmux("send-keys", ...)
end

-- Types a line, and waits for what it prints and the next prompt.
function Terminal:enter(line, output)
  self:type(line .. "\r")
  self:expect((output or line) .. "\n>")
end

function Terminal:close()
  self:tmux("kill-server")
end

local opened = 0

-- `folder` is the working folder and the home. When gpuimg ends, the screen shows its exit status.
return function(folder, options)
  opened = opened + 1
  local self = setmetatable({ socket = folder .. "/.tmux" .. opened }, Terminal)
  local command = ("trap : INT; env -u GPUIMG_HISTORY HOME=. %s %s; echo status $?; sleep %d"):format(
    files.program(),
    options or "",
    PATIENCE_SECONDS
  )
  local output, status = self:tmux("new-session", "-d", "-x", "80", "-y", "40", "-c", folder, "sh", "-c", command)
  assert(status == 0, output)
  return self
end
