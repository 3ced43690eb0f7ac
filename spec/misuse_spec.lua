-- Every public function, from its descriptor: wrong input gives a result or a clear error, soon, and leaks nothing.
local define = require "gpuimg.define"
local files = require "spec.support.files"
require "gpuimg"

local scratch = files.scratch(before_each, after_each)

-- On the CPU, since every type would be a kernel to compile.
local function faults_of(family, setup)
  local options = "--memory-limit 64M -e " .. files.quote(setup or "")
  local output, status = files.run_support(scratch(), "", options, "misuse.lua", family)
  local last_call = files.read(scratch "calls"):sub(-1000):match("([^\n]+)\n$")
  assert(status == 0 and last_call, ("status %d in or after %s\n%s"):format(status, last_call, output:sub(-4000)))
  return files.read(scratch "faults")
end

describe("wrong input", function()
  local seen = {}
  for _, op in ipairs(define.ops) do
    if not seen[op.family] then
      seen[op.family] = true
      it("does no harm to " .. op.family, function()
        assert.equal("", faults_of(op.family))
      end)
    end
  end

  it("shows up an op that trusts it", function()
    local careless = [[require("gpuimg.define").family("Careless") {
      name = "careless", arguments = {{"list", require("gpuimg.kinds").table}}, example = "gi.careless{1}",
      run = function(list) kept = gi.new(99, 99):eval() return list[1] + 1 end }]]
    assert.matches("careless{1 = {1 = true}}[^\n]*attempt to.*careless leaks", faults_of("Careless", careless))
  end)
end)
