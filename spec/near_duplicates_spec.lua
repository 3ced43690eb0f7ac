local files = require "spec.support.files"
local gi = require "gpuimg"

local scratch = files.scratch(before_each, after_each)

local function groups(more)
  local output, status =
    files.shell(("%s scripts/near-duplicates.lua %s %s"):format(files.program(), files.quote(scratch "*"), more or ""))
  assert.equal(0, status, output)
  return (output:gsub(scratch():gsub("%p", "%%%0") .. "/", ""))
end

describe("the near-duplicate finder", function()
  local coffee, coins = gi.load("scripts/samples/coffee.png"), gi.load("scripts/samples/coins.png")

  it("groups copies, also resized, recompressed or darker ones, and nothing else", function()
    coffee:save(scratch "a.png")
    coins:save(scratch "b.png")
    coffee:save(scratch "c.png")
    coffee:resize(200, 133):save(scratch "d.jpg", { quality = 40 })
    coffee:flip("x"):save(scratch "e.png")
    gi.load("scripts/samples/motorcycle_left.png"):save(scratch "f.jpg");
    (coins * 100):cast("u16"):save(scratch "g.tif")
    assert.equal("a.png\nc.png\nd.jpg\n\nb.png\ng.tif\n", groups())
    assert.matches("^a.png\nc.png\n[^d]*$", groups("0"))
  end)

  it("keeps more copies together than it asks for neighbours", function()
    local names = {}
    for i = 1, 20 do
      names[i] = i .. ".png"
      coins:crop(0, 0, 60, 60):save(scratch(names[i]))
    end
    assert.equal(table.concat(names, "\n") .. "\n", groups())
  end)

  it("never pairs a picture with itself, and goes on past a file that it cannot read", function()
    coins:save(scratch "a.png")
    scratch("notes.txt", "no picture")
    assert.matches("^skipped notes.txt[^\n]*\n$", groups())
  end)
end)
