local files = require "spec.support.files"
local gi = require "gpuimg"

local scratch = files.scratch(before_each, after_each)

local DATA = os.getenv "GPUIMG_TEST_DATA"
local with_data = DATA and it or pending

local function cleaned(path)
  local command = "%s scripts/remove-lines.lua %s %s"
  local output, status = files.shell(command:format(files.program(), files.quote(path), files.quote(scratch "out.png")))
  assert.equal(0, status, output)
  return gi.load(scratch "out.png")
end

describe("remove-lines.lua", function()
  it("erases leaning rules from unevenly lit paper, and keeps the rings that they cross", function()
    local x, y = gi.coords(400, 300)
    local rules = ((y + x / 50) % 60):in_range(30, 32):bor((x % 200):in_range(90, 91))
    local rings = gi.magnitude(x % 50 - 15, y % 60 - 28):in_range(9, 12):band(x:lt(80):bor(x:in_range(100, 280)))
    gi.where(rules:bor(rings), 40, 160 + x / 5):cast("u8"):save(scratch "page.png")
    local ink = cleaned(scratch "page.png"):lt(100)
    assert.equal(0, ink:band(rings:dilate(5):bnot()):count())
    assert.is_true(ink:band(rings):count() > 0.97 * rings:count())
  end)

  with_data("clears a scanned table of its grid, and keeps its figures", function()
    local path = DATA .. "/images/doc_table_150dpi_g4.tif"
    local before, after = gi.load(path):eq(0), cleaned(path):eq(0)
    local function longest(mask)
      local most = 0
      for _, region in ipairs(mask:regions()) do
        most = math.max(most, region.width, region.height)
      end
      return most
    end
    assert.is_true(longest(before) > 1000 and longest(after) < 100)
    local print_alone = before:band(before:remove_small(2000):bnot())
    assert.is_true(after:band(print_alone):count() > 0.99 * print_alone:count())
  end)

  with_data("leaves a page without lines as it is", function()
    local path = DATA .. "/images/doc_book_grey.jpg"
    assert.is_true(cleaned(path):equals(gi.load(path):gray()))
  end)
end)
