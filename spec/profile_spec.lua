local files = require "spec.support.files"
local gi = require "gpuimg"

local scratch = files.scratch(before_each, after_each)

local COLUMNS = { "steps", "kernels", "compiles", "copies", "codecs", "peak" }

-- The rows by line number or "total", without the figures that are blank. Then the output and the status.
local function profile(script, prefix)
  scratch("job.lua", 'local gi = require "gpuimg" ' .. script)
  local command = "cd %s && %s %s --profile job.lua"
  local output, status = files.shell(command:format(files.quote(scratch()), prefix or "", files.program()))
  local rows = {}
  for place, figures in output:gmatch("\n(%S+)([-%d. ]+)") do
    local row, next_figure = {}, figures:gmatch("%S+")
    for _, column in ipairs(COLUMNS) do
      row[column] = tonumber(next_figure() or "")
    end
    rows[tonumber(place:match("^job.lua:(%d+)")) or place] = row
  end
  return rows, output, status
end

local function costs(row)
  return { kernels = row.kernels and true, copies = row.copies and true, codecs = row.codecs and true }
end

local COMPILES = gi.device() == "cuda" or (os.getenv "GPUIMG_COMPILE_FOR" or "") ~= ""

describe("--profile", function()
  it("charges lazy work to the line that asked for it, and files to the lines that read and write", function()
    local rows, output = profile [[local noise = gi.noise(1024, 1024):eval()
      local idle = 1
      local inverse = noise:bnot()
      inverse:save("a.png")
      local again = gi.load("a.png")]]
    assert.same({ kernels = true }, costs(rows[1]))
    assert.is_nil(rows[2])
    assert.same({ kernels = true }, costs(rows[3]))
    assert.same({ copies = true, codecs = true }, costs(rows[4]))
    assert.same({ copies = true, codecs = true }, costs(rows[5]))
    assert.same({ 1, 2, 3, 3 }, { rows[1].peak, rows[3].peak, rows[5].peak, rows.total.peak })
    assert.near(rows[4].codecs + rows[5].codecs, rows.total.codecs, 0.002)
    assert.equal(COMPILES, rows[3].compiles ~= nil)
    assert.matches("job.lua:3 [^\n]*  local inverse = noise:bnot%(%)\n", output)
  end)

  it("follows a batch into its threads", function()
    for i = 1, 3 do
      gi.noise(64, 64):save(scratch(i .. ".png"))
    end
    local rows = profile [[gi.batch("*.png", function(img, path)
      local inverse = img:bnot()
      inverse:save("out/" .. path)
    end)]]
    assert.same({ copies = true, codecs = true }, costs(rows[1]))
    assert.equal(3, rows[2].steps)
    assert.same({ copies = true, codecs = true }, costs(rows[3]))
  end)

  it("also reports on a script that fails or exits", function()
    for ending, expected in pairs { ["error('stop')"] = 1, ["os.exit(3)"] = 3 } do
      local rows, _, status = profile("gi.noise(8, 8):eval()\n" .. ending)
      assert.same({ 1, expected }, { rows[1].steps, status })
    end
  end)
end)

describe("a fused kernel", function()
  if not COMPILES then
    pending("needs a GPU or GPUIMG_COMPILE_FOR")
    return
  end

  it("is named after what it does", function()
    profile("gi.new(8, 8, {channels = 3}):eval():extract(1):popcount():eval()", "GPUIMG_CACHE=kernels")
    assert.equal(0, select(2, files.shell("grep -rq map_of_extract_popcount " .. files.quote(scratch("kernels")))))
  end)
end)
