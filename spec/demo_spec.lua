local files = require "spec.support.files"
local gi = require "gpuimg"

local scratch = files.scratch(before_each, after_each)

local function demo(folder, prefix)
  local output, status = files.shell(("%s %s scripts/demo.lua %s"):format(prefix, files.program(), files.quote(folder)))
  assert.equal(0, status, output)
  return output
end

describe("the demo", function()
  it("names the pictures that it writes, which have the pixels of the unfused CPU", function()
    local output = demo(scratch "here", "")
    demo(scratch "cpu", "GPUIMG_DEVICE=cpu GPUIMG_FUSE=0 GPUIMG_COMPILE_FOR=")
    for _, name in ipairs { "coffee.png", "coins.png", "disparity.png" } do
      assert.matches(scratch("here/" .. name), output, 1, true)
      assert.is_true(gi.load(scratch("here/" .. name)):to_bytes() == gi.load(scratch("cpu/" .. name)):to_bytes(), name)
    end
    local outlines = gi.load(scratch "here/coins.png"):extract("r"):ne(gi.load(scratch "here/coins.png"):extract("b"))
    assert.equal(24, select(2, outlines:label()))
  end)
end)
