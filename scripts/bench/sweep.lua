-- Times every op for several types, channel counts and sizes, to find the corners that are slow.
local HERE = arg[0]:match("^(.*)/") or "."
package.path = HERE .. "/?.lua;" .. package.path

local calls = require "calls"
local gi = require "gpuimg"
local npp_calls = require "npp_calls"
local peers = require "peers"
local runner = require "runner"
local timing = require "timing"

local USAGE = [[
Usage: gpuimg scripts/bench/sweep.lua [options] [WORDS...]

Runs the calls whose family, op or code contains one of WORDS, or all of them, and ends with the worst rows.

  --types=LIST     default u8,u16,f32,bit
  --channels=LIST  default 1,3,4
  --sizes=LIST     default 640x480,1921x1079,8191x8193,8191x8193+3; "+3" is a crop that starts there
  --peers=LIST     only these, such as opencv; "none" for no peers
  --patience=N     time spent on a row, where 1 is the benchmark's; default 0.05
  --csv=FILE       also write the rows there
  --warm=N         only fill the kernel cache for sm_N, on all cores; this needs no GPU
]]

local WORST_ROWS, SMALL_SIZE = 30, { 160, 80 }

local options = runner.options(USAGE, {
  types = ".",
  channels = "^[%d,]+$",
  sizes = "^%d+x%d+",
  peers = ".",
  patience = "^[%d.]+$",
  csv = ".",
  warm = "^%d+$",
})

local function items(list)
  return list:gmatch("[^,]+")
end

---Makes each input once for all the calls on one layout.
local function makers(layout)
  local made = {}
  local function maker(type, channels)
    return function(width, height, seed)
      local key = type .. channels .. seed
      made[key] = made[key]
        or gi.noise(width + layout.offset, height + layout.offset, { type = type, channels = channels, seed = seed })
      return made[key]
    end
  end
  return { a = maker(layout.type, layout.channels), b = maker(layout.type, layout.channels), m = maker("bit", 1) }
end

---@return bench.Case
local function case_of(call, layout, inputs)
  local case = { inputs = {}, peers = {}, size = layout.size }
  case.check, case.any_noise, case.peers_may_refuse, case.frees_results = false, true, true, true
  case.name = ("%s, %s x%d%s"):format(call.code, layout.type, layout.channels, layout.offset > 0 and ", crop" or "")
  local names, crops, slices = {}, {}, {}
  for _, name in ipairs { "a", "b", "m" } do
    if call.code:find('%f[%w_"]' .. name .. '%f[^%w_"]') then
      table.insert(case.inputs, { name, inputs[name] })
      table.insert(names, name)
      if layout.offset > 0 then
        table.insert(crops, ("%s = %s:crop(%d, %d, w, h)"):format(name, name, layout.offset, layout.offset))
        table.insert(slices, ("%s = %s[%d:, %d:]"):format(name, name, layout.offset, layout.offset))
      end
    end
  end
  local code = "local gi, given, w, h = ... return function(%s) %s return %s end"
  -- A cast to the same type leaves a second handle, and then freeing the result gives nothing back.
  local work = layout.type == "f32" and call.code:gsub(":cast%(a.type%)", "") or call.code
  code = code:format(table.concat(names, ", "), table.concat(crops, " "), work)
  case.run = assert(loadstring(code, call.code))(gi, calls.given, unpack(layout.size))
  for name, peer in pairs(call.peers) do
    case.peers[name] = { peer, setup = table.concat(slices, "\n") }
  end
  case.peers.npp = npp_calls.peer(call.code, layout.type, layout.channels, table.concat(slices, "\n"))
  return case
end

---Whether the op takes this layout, and has something to do with it. On a GPU this compiles its kernels.
local function applies(call, layout)
  if layout.offset > 0 and not applies(call, setmetatable({ offset = 0 }, { __index = layout })) then
    return false
  end
  local small = setmetatable({ size = SMALL_SIZE }, { __index = layout })
  local case, images = case_of(call, small, makers(small)), {}
  for i, input in ipairs(case.inputs) do
    images[i] = input[2](SMALL_SIZE[1], SMALL_SIZE[2], i):eval()
  end
  local before = gi.stats().kernels
  local accepted, message = pcall(function()
    runner.evaluated(case.run(unpack(images)))
  end)
  if not accepted and (message:find("cannot compile") or message:find("CUDA")) then
    error(("%s: %s"):format(case.name, message), 0)
  end
  return accepted and gi.stats().kernels > before
end

local function layouts()
  local list = {}
  for size in items(options.sizes or "640x480,1921x1079,8191x8193,8191x8193+3") do
    for type in items(options.types or "u8,u16,f32,bit") do
      for channels in items(options.channels or "1,3,4") do
        local offset = tonumber(size:match("%+(%d+)")) or 0
        table.insert(list, { size = runner.size(size), offset = offset, type = type, channels = tonumber(channels) })
      end
    end
  end
  return list
end

---Runs this script again on every core, each process with a shard of the calls.
local function warm_on_all_cores()
  local words = { "env", "GPUIMG_COMPILE_FOR=" .. options.warm, arg[-1], "--threads", "1", arg[0], unpack(arg) }
  for i, word in ipairs(words) do
    words[i] = peers.shell_word(word)
  end
  table.insert(words, 4, "--shard $i/$n")
  local command = "n=$(nproc); for i in $(seq 0 $((n - 1))); do %s & done; wait"
  os.execute(command:format(table.concat(words, " ")))
end

local function warm(chosen)
  local shard, shards = gi.shard()
  for i = shard + 1, #chosen, shards do
    for _, layout in ipairs(layouts()) do
      applies(chosen[i], layout)
    end
  end
end

local function print_worst(title, badness)
  local rows = {}
  for _, row in ipairs(runner.rows) do
    rows[#rows + 1] = row.ratio and badness(row) and row or nil
  end
  table.sort(rows, function(a, b)
    return badness(a) > badness(b)
  end)
  for i = 1, math.min(#rows, WORST_ROWS) do
    local row = rows[i]
    print(("%s%7.2fx %-8s %s, %s"):format(i == 1 and title or "", badness(row), row.library, row.case, row.size))
  end
end

local function sweep(chosen)
  timing.patience = tonumber(options.patience) or 0.05
  local largest = { 0, 0 }
  for _, layout in ipairs(layouts()) do
    local inputs = makers(layout)
    largest = layout.size[1] > largest[1] and layout.size or largest
    for _, call in ipairs(chosen) do
      if applies(call, layout) then
        runner.run(case_of(call, layout, inputs), options)
      end
    end
  end
  print_worst("\nFurthest from the floor, at the largest size:\n", function(row)
    return row.library == "gpuimg" and row.size == table.concat(largest, "x") and row.ratio
  end)
  print_worst("\nFurthest behind a peer:\n", function(row)
    return row.library ~= "gpuimg" and row.ratio < 1 and 1 / row.ratio
  end)
end

local chosen, uncalled = calls.matching(options.words)
if options.warm and os.getenv("GPUIMG_COMPILE_FOR") then
  warm(chosen)
elseif options.warm then
  warm_on_all_cores()
else
  runner.main(function()
    assert(chosen[1], "no call matches")
    sweep(chosen)
    assert(not uncalled[1], "calls.lua has no call for " .. table.concat(uncalled, ", "))
  end, options)
end
