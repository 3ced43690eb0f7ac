-- Times the cases beside their peers, and checks that the results agree.
local HERE = arg[0]:match("^(.*)/") or "."
package.path = HERE .. "/?.lua;" .. package.path

local bench = require "bench"
local gi = require "gpuimg"
local peers = require "peers"
local timing = require "timing"
local types = require "gpuimg.types"

local USAGE = [[
Usage: gpuimg scripts/bench/run.lua [options] [WORDS...]

Runs the cases whose family or name contains one of WORDS, or all of them.

  --peers=LIST   only these, such as npp,cupy; "none" for no peers
  --size=WxH     in place of 8192x8192 on a GPU and 4096x4096 on the CPU
  --csv=FILE     also write the rows there
  --list         only name the cases
]]

-- Taken in turn, so that no call finds its input in a cache.
local INPUT_SETS = 3
local COLUMNS = { "case", "size", "library", "microseconds", "floor", "ratio", "status", "detail" }

local function parse_options()
  local options = { words = {} }
  for _, word in ipairs(arg) do
    local name, value = word:match("^%-%-(%a+)=(.+)")
    if name == "peers" or name == "csv" or name == "size" and value:find("^%d+x%d+$") then
      options[name] = value
    elseif word == "--list" then
      options.list = true
    elseif word:find("^%-") then
      io.stderr:write(USAGE)
      os.exit(word == "--help" and 0 or 2)
    else
      table.insert(options.words, word)
    end
  end
  return options
end

local function chosen_cases(words)
  local chosen = {}
  for _, path in ipairs(gi.glob(HERE:gsub("[][*?\\]", "\\%0") .. "/cases/*.lua")) do
    local first = #bench.cases + 1
    dofile(path)
    for i = first, #bench.cases do
      local case, wanted = bench.cases[i], #words == 0
      for _, word in ipairs(words) do
        wanted = wanted or (path:match("([^/]*)%.lua$") .. "/" .. case.name):find(word, 1, true)
      end
      chosen[#chosen + 1] = wanted and case or nil
    end
  end
  return chosen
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

local function evaluated(...)
  for i = 1, select("#", ...) do
    local result = select(i, ...)
    if type(result) == "userdata" then
      result:eval()
    end
  end
  return ...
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
  local seconds = timing.of(function()
    turn = turn % INPUT_SETS + 1
    evaluated(case.run(unpack(sets[turn])))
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

local function run_all(cases, options)
  local kind, device = gi.device()
  local width, height = (options.size or kind == "cuda" and "8192x8192" or "4096x4096"):match("(%d+)x(%d+)")
  options.size = { tonumber(width), tonumber(height) }
  local copy_rate, rows, trouble = timing.copy_rate(), {}, 0
  print(("%s (%s), copying %.1f GB/s"):format(kind, device, copy_rate / 1e9))
  for _, case in ipairs(cases) do
    local function report(row)
      row.case, row.size = case.name, table.concat(case.size or options.size, "x")
      rows[#rows + 1] = row
      trouble = trouble + ((row.status == "failed" or row.status == "differs") and 1 or 0)
      print_row(row)
    end
    local done, message = pcall(run_case, case, options, copy_rate, report)
    if not done then
      report { library = "gpuimg", status = "failed", detail = tostring(message) }
    end
    collectgarbage()
    if options.csv then
      gi.save_csv(options.csv, rows, { columns = COLUMNS })
    end
  end
  return trouble
end

local options = parse_options()
bench.folder = assert(io.popen("mktemp -d")):read("*l")
local done, trouble = pcall(function()
  local cases = chosen_cases(options.words)
  assert(cases[1], "no case matches; --list names them")
  for _, case in ipairs(options.list and cases or {}) do
    print(case.name)
  end
  return options.list and 0 or run_all(cases, options)
end)
peers.stop()
os.execute("rm -r " .. peers.shell_word(bench.folder))
if trouble ~= 0 then
  io.stderr:write(done and trouble .. " of the rows failed or differ" or trouble, "\n")
  os.exit(1)
end
