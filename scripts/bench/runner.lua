-- Runs cases beside their peers, for run.lua and sweep.lua.
local bench = require "bench"
local gi = require "gpuimg"
local peers = require "peers"
local timing = require "timing"
local types = require "gpuimg.types"

local runner = {}

---A row for each case and library so far.
---@type table[]
runner.rows = {}

-- Taken in turn, so that no call finds its input in a cache.
local INPUT_SETS = 3
local COLUMNS = { "case", "size", "library", "microseconds", "floor", "ratio", "status", "detail" }

---The command line: `--name=value` by name, and the rest in `words`.
---@param usage string
---@param known table<string, string|true> A pattern for each option's value, or true if it takes none.
---@return table
function runner.options(usage, known)
  local options = { words = {} }
  for _, word in ipairs(arg) do
    local name, value = word:match("^%-%-(%a+)=?(.*)")
    local pattern = known[name]
    if pattern == true and value == "" or type(pattern) == "string" and value:find(pattern) then
      options[name] = value
    elseif word:find("^%-") then
      io.stderr:write(usage)
      os.exit(word == "--help" and 0 or 2)
    else
      table.insert(options.words, word)
    end
  end
  return options
end

---@param text string Such as "640x480".
---@return integer[]
function runner.size(text)
  local width, height = text:match("(%d+)x(%d+)")
  return { tonumber(width), tonumber(height) }
end

local function chosen_peers(case, list)
  local names, on_gpu = {}, gi.device() == "cuda"
  for name in pairs(case.peers or {}) do
    local library = name:match("^%a+")
    assert(peers.ON_GPU[library] or peers.ON_CPU[library], "there is no peer " .. library)
    local fits = peers.ON_GPU[library] and on_gpu or peers.ON_CPU[library] and (case.on_host or not on_gpu)
    if fits and (not list or ("," .. list .. ","):find("," .. library .. ",", 1, true)) then
      names[#names + 1] = name
    end
  end
  table.sort(names)
  return names
end

---Starts computing a call's results, which are images or one image and numbers, and returns them.
function runner.evaluated(...)
  local first, second = ...
  if type(second) == "userdata" then
    gi.eval(...)
  elseif type(first) == "userdata" then
    first:eval()
  end
  return ...
end

local evaluated = runner.evaluated

local function evaluate_and_free(...)
  for _, result in ipairs { evaluated(...) } do
    if type(result) == "userdata" then
      result:free()
    end
  end
end

local function bytes_of(values)
  local bytes = 0
  for _, img in ipairs(values) do
    if type(img) == "userdata" then
      bytes = bytes + img.width * img.height * img.channels * types.info[img.type].bits / 8
    end
  end
  return bytes
end

local function as_image(value)
  if type(value) == "number" or type(value) == "table" and type(value[1]) == "number" then
    return gi.from_table({ type(value) == "table" and value or { value } }, { type = "f64" })
  end
  return type(value) == "userdata" and value or nil
end

local function input_sets(case, width, height)
  local sets = {}
  for set = 1, INPUT_SETS do
    sets[set] = {}
    for i, input in ipairs(case.inputs) do
      sets[set][i] = evaluated(input[2](width, height, 100 * set + i))
    end
  end
  return sets
end

local function run_case(case, options, copy_rate, report)
  local width, height = unpack(case.size or options.size)
  local sets, turn = input_sets(case, width, height), 0
  local finish = case.frees_results and evaluate_and_free or evaluated
  local seconds = timing.of(function()
    turn = turn % INPUT_SETS + 1
    finish(case.run(unpack(sets[turn])))
  end, gi.sync)
  local results = { evaluated(case.run(unpack(sets[1]))) }
  local floor = (case.bytes and case.bytes(width, height) or bytes_of(sets[1]) + bytes_of(results)) / copy_rate
  report { library = "gpuimg", microseconds = seconds * 1e6, floor = floor * 1e6, ratio = seconds / floor }

  local names = chosen_peers(case, options.peers)
  local expected = names[1] and as_image(case.compared and case.compared(unpack(results)) or results[1])
  local data = peers.data(case, sets[1], expected)
  for _, name in ipairs(names) do
    local row = peers.measure(case, name, data)
    row.library = name
    row.status = row.status == "failed" and case.peers_may_refuse and "refuses" or row.status
    if row.seconds then
      row.microseconds, row.ratio = row.seconds * 1e6, row.seconds / seconds
    end
    report(row)
  end
end

local function print_row(row)
  local own = row.library == "gpuimg"
  local line = ("%-48s %-12s"):format(own and row.case .. ", " .. row.size or "", row.library)
  if row.microseconds then
    local against = own and ("the floor of %.1f us"):format(row.floor) or "gpuimg's time"
    line = line .. ("%11.1f us %7.2fx %s  "):format(row.microseconds, row.ratio, against)
  end
  print((("%s%s %s"):format(line, row.status or "", row.detail or ""):gsub(" +$", "")))
  io.flush()
end

---@type number?
local copy_rate
local next_save = 0

---Saves often enough that a run which is cut short leaves its rows.
---@param path string
local function save(path)
  gi.save_csv(path, runner.rows, { columns = COLUMNS })
  next_save = gi.clock() + 1
end

---Times one case, and prints and keeps its rows.
---@param case bench.Case
---@param options {size: integer[]?, peers: string?, csv: string?}
function runner.run(case, options)
  if not copy_rate then
    local kind, device = gi.device()
    copy_rate = timing.copy_rate()
    print(("%s (%s), copying %.1f GB/s"):format(kind, device, copy_rate / 1e9))
  end
  local function report(row)
    row.case, row.size = case.name, table.concat(case.size or options.size, "x")
    table.insert(runner.rows, row)
    print_row(row)
  end
  local done, message = pcall(run_case, case, options, copy_rate, report)
  if not done then
    report { library = "gpuimg", status = "failed", detail = tostring(message) }
  end
  collectgarbage()
  if options.csv and gi.clock() > next_save then
    save(options.csv)
  end
end

---Calls `work` and cleans up. Exits with 1 if it raised, or if a row failed or differs.
---@param work fun()
---@param options {csv: string?}
function runner.main(work, options)
  bench.folder = assert(io.popen("mktemp -d")):read("*l")
  local done, message = pcall(work)
  peers.stop()
  os.execute("rm -r " .. peers.shell_word(bench.folder))
  if options.csv then
    save(options.csv)
  end
  local trouble = 0
  for _, row in ipairs(runner.rows) do
    trouble = trouble + ((row.status == "failed" or row.status == "differs") and 1 or 0)
  end
  if not done or trouble > 0 then
    io.stderr:write(done and trouble .. " of the rows failed or differ" or tostring(message), "\n")
    os.exit(1)
  end
end

return runner
