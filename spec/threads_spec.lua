local files = require "spec.support.files"

local scratch = files.scratch(before_each, after_each)

local function digests(threads)
  assert.same({ "", 0 }, { files.run_support(scratch(), "", "--threads " .. threads, "digests.lua") })
  local by_op = {}
  for name, digest in files.read(scratch "digests"):gmatch("(%S+) ([^\n]*)") do
    by_op[name] = digest
  end
  return by_op
end

describe("the number of threads", function()
  it("changes no op's result", function()
    local alone, shared = digests(1), digests(7)
    assert(alone.erode and alone.label)
    for name, digest in pairs(alone) do
      assert(shared[name] == digest, name .. " differs")
    end
  end)
end)
