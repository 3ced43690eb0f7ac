-- Times the cases beside their peers, and checks that the results agree.
local HERE = arg[0]:match("^(.*)/") or "."
package.path = HERE .. "/?.lua;" .. package.path

local bench = require "bench"
local gi = require "gpuimg"
local runner = require "runner"
local timing = require "timing"

local USAGE = [[
Usage: gpuimg scripts/bench/run.lua [options] [WORDS...]

Runs the cases whose family or name contains one of WORDS, or all of them.

  --peers=LIST   only these, such as npp,cupy; "none" for no peers
  --size=WxH     in place of 8192x8192 on a GPU and 4096x4096 on the CPU
  --patience=N   time spent on a row; default 1
  --csv=FILE     also write the rows there
  --list         only name the cases
]]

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

local options =
  runner.options(USAGE, { peers = ".", csv = ".", size = "^%d+x%d+$", list = true, patience = "^[%d.]+$" })
timing.patience = tonumber(options.patience) or 1
options.size = runner.size(options.size or gi.device() == "cuda" and "8192x8192" or "4096x4096")
runner.main(function()
  local cases = chosen_cases(options.words)
  assert(cases[1], "no case matches; --list names them")
  for _, case in ipairs(cases) do
    if options.list then
      print(case.name)
    else
      runner.run(case, options)
    end
  end
end, options)
