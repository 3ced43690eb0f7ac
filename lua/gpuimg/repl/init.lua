-- Reads Lua from standard input, a statement or an expression at a time.
local complete = require "gpuimg.repl.complete"
local core = require "gpuimg.core"
local display = require "gpuimg.repl.display"
local gi = require "gpuimg"
local scope = require "gpuimg.repl.scope"
local traceback = require "gpuimg.traceback"

---@class gpuimg.Input
---@field read fun(prompt: string): string|false|nil False after Ctrl-C, and nil at the end.
---@field remember fun(entry: string)

---@return gpuimg.Input
local function terminal_input()
  local home = os.getenv("HOME")
  local history = os.getenv("GPUIMG_HISTORY") or home and home .. "/.gpuimg_history" or ""
  core.open_editor(history)
  print(("gpuimg %s. help() lists the ops, Tab completes, Ctrl-D leaves."):format(core.version))
  return {
    read = function(prompt)
      local line = core.read_line(prompt, complete)
      if not line then
        print()
      end
      return line
    end,
    remember = function(entry)
      core.remember(history, entry)
    end,
  }
end

---@return gpuimg.Input
local function piped_input()
  local first = true
  return {
    read = function()
      io.stdout:flush()
      local line = io.stdin:read("*l")
      if first and line then -- A script's file may start with a byte order mark and "#!".
        line = line:gsub("^\239\187\191", ""):gsub("^#!.*", "")
      end
      first = false
      return line
    end,
    remember = function() end,
  }
end

---@param input gpuimg.Input
---@param text string The first line.
---@return function? chunk
---@return string? message Neither, after Ctrl-C.
local function read_entry(input, text)
  local chunk, message, unfinished = scope.compile(text)
  while unfinished do
    local line = input.read(">> ")
    if line == false then
      return nil
    elseif not line then
      break
    end
    text = text .. "\n" .. line
    chunk, message, unfinished = scope.compile(text)
  end
  if text:find("%S") then
    input.remember(text)
  end
  return chunk, message
end

---@param name any
local function help(name)
  print(gi.help(name))
end

---@param ... any
local function print_values(...)
  local texts = {}
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    texts[i] = value == help and 'help() lists the ops, and help("erode") explains one.' or display(value)
  end
  if #texts > 0 then
    rawset(_G, "_", (...))
    print(table.concat(texts, "\t"))
  end
end

---@param chunk function
---@return string? message
local function run(chunk)
  local done, message = core.interruptible(function()
    print_values(chunk())
  end, traceback)
  return not done and message or nil
end

---@param at_terminal boolean
---@return boolean succeeded False if piped input met an error.
return function(at_terminal)
  rawset(_G, "gi", gi)
  rawset(_G, "help", rawget(_G, "help") or help)
  local input, failed = at_terminal and terminal_input() or piped_input(), false
  for line in input.read, "> " do
    local chunk, message = read_entry(input, line or "")
    if chunk then
      message = run(chunk)
    end
    if message then
      failed = true
      io.stdout:flush()
      io.stderr:write(message, "\n")
    end
  end
  return at_terminal or not failed
end
