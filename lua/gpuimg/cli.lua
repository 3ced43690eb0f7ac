-- The command line of the gpuimg program.
local core = require "gpuimg.core"
local traceback = require "gpuimg.traceback"

local USAGE = [=[
Usage: gpuimg [options] [script.lua [args]]
       gpuimg [options] --busted [busted's arguments]

With no script, gpuimg starts the REPL. The script "-" is standard input.

  -e CODE                run CODE, with gi as a global
  -i                     start the REPL after the script
  --device auto|cpu|cuda[:N]
  --threads N            CPU threads (default: one for each core)
  --memory-limit SIZE    the most memory for images, such as 512M or 2G
  --shard I/N|auto       give gi.batch share I (from 0) of N; auto asks MPI or Slurm
  --profile              print the time and memory that each line takes
  --info                 show the device, memory, formats and kernel cache
  --version
  --help

GPUIMG_DEVICE, GPUIMG_THREADS and GPUIMG_MEMORY_LIMIT set the same from the environment.
GPUIMG_CACHE names the kernel cache's folder, and GPUIMG_FUSE=0 turns fusion off.
]=]

local SETTINGS = { ["--device"] = true, ["--threads"] = true, ["--memory-limit"] = true, ["--shard"] = true }
local FLAGS =
  { ["-i"] = true, ["--profile"] = true, ["--info"] = true, ["--version"] = true, ["--help"] = true, ["-h"] = true }

---@class gpuimg.Command
---@field flags table<string, boolean>
---@field code string[]
---@field rest integer Where the script's name, or --busted, stands among the words.

---@param words string[]
---@return gpuimg.Command
local function parse(words)
  local flags, code, i = {}, {}, 1
  while words[i] and words[i]:find("^%-.") and words[i] ~= "--busted" do
    local option, value = words[i]:match("^(%-%-[^=]+)=(.*)")
    option, i = option or words[i], i + 1
    if option == "--" then
      break
    elseif FLAGS[option] and not value then
      flags[option] = true
    elseif SETTINGS[option] or option == "-e" then
      if not value then
        value, i = words[i] or error(option .. " needs a value", 0), i + 1
      end
      if option == "-e" then
        code[#code + 1] = value
      else
        core.set(option:sub(3), value)
      end
    else
      error("unknown option " .. words[i - 1], 0)
    end
  end
  core.configure()
  return { flags = flags, code = code, rest = i }
end

local function print_info()
  local kind, name, limit, cache = core.device()
  print(("gpuimg %s, %s"):format(core.version, jit.version))
  print(("device:  %s (%s)"):format(kind, name))
  print(("memory:  %.0f MiB for images"):format(limit / 2 ^ 20))
  print(("formats: %s"):format(core.formats()))
  print(("cache:   %s"):format(cache or "none"))
end

local function run_busted()
  require "gpuimg" -- Before busted notes which modules to keep between spec files.
  table.insert(arg, 1, "--ignore-lua")
  -- busted sets the exit status only when its caller's chunk has a name of this form.
  assert(loadstring("require 'busted.runner' { standalone = false }", "=busted"))()
end

---@param chunk function?
---@param syntax_error string?
---@return function
local function loaded(chunk, syntax_error)
  return chunk or error(syntax_error, 0)
end

---@param command gpuimg.Command
local function run_code(command)
  local script = arg[0]
  for _, code in ipairs(command.code) do
    rawset(_G, "gi", require "gpuimg")
    loaded(loadstring(code, "=(command line)"))()
  end
  if script == "--busted" then
    arg[0] = "busted"
    run_busted()
  elseif script then
    loaded(loadfile(script ~= "-" and script or nil))(unpack(arg))
  end
end

---@param message any
local function complain(message)
  io.stdout:flush()
  io.stderr:write("gpuimg: ", tostring(message), "\n")
end

---@param work function
---@return boolean done
local function attempt(work)
  local done, message = core.interruptible(work, traceback)
  if not done then
    complain(message)
  end
  return done
end

---@type number?
local profile_start

---@param command gpuimg.Command
---@return boolean succeeded
local function perform(command)
  local flags = command.flags
  if flags["--help"] or flags["-h"] then
    return io.write(USAGE) ~= nil
  elseif flags["--version"] then
    return io.write("gpuimg ", core.version, "\n") ~= nil
  elseif flags["--info"] then
    return attempt(print_info)
  end
  local repl = flags["-i"] or not (arg[0] or command.code[1])
  local at_terminal = repl and core.is_interactive()
  if flags["--profile"] then
    profile_start = core.clock()
    core.start_profile()
  end
  if at_terminal or profile_start then
    core.catch_interrupts()
  end
  local done = attempt(function()
    run_code(command)
  end)
  -- After a failure, a person at the prompt can look at what the script left.
  if at_terminal or repl and done then
    return require "gpuimg.repl"(at_terminal)
  end
  return done
end

local exit = os.exit

---Work may still be queued, and its failure is the script's.
---@param status? boolean|integer
---@param close? boolean
local function finish(status, close)
  local done, message = pcall(core.sync)
  if not done then
    complain(message)
  end
  if profile_start then
    io.stdout:flush()
    io.stderr:write(require "gpuimg.profile"(core.clock() - profile_start))
  end
  exit(done and (status == nil or status), close)
end

---@param words string[] From 0, the program's name.
return function(words)
  local understood, command = pcall(parse, words)
  if not understood then
    complain(tostring(command) .. "\nTry 'gpuimg --help'.")
    exit(2)
  end
  local arguments = {}
  for i = 0, #words do
    arguments[i - command.rest] = words[i]
  end
  rawset(_G, "arg", arguments)
  rawset(os, "exit", finish)
  finish(perform(command), true)
end
