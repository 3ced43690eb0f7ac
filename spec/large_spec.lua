-- Every family of ops, checked at the far end of an image. With GPUIMG_TEST_HUGE set, that has more than 2^32 samples
-- and the specs need 64 GB of device memory; without it, they only show that the checks themselves hold.
local files = require "spec.support.files"
local gi = require "gpuimg"

local LARGE = os.getenv "GPUIMG_TEST_HUGE"
local WIDTH, HEIGHT = LARGE and 70001 or 701, LARGE and 62000 or 620
local CORNER, MARGIN = 400, 150

local scratch = files.scratch(before_each, after_each)
after_each(collectgarbage)

local function far_end(img, side)
  return img:crop(img.width - side, img.height - side, side, side)
end

local function noise(channels)
  return gi.noise(math.ceil(WIDTH / (channels or 1)), HEIGHT, { channels = channels }):eval()
end

-- Blank but for a hollow square of 5 by 5 around the third pixel from the end, on both axes.
local function ring()
  local square = gi.new(3, 3):pad(1, 1, 1, 1, { border = 200 })
  return square:pad(WIDTH - 5, HEIGHT - 5, 0, 0):eval()
end

local function call(name, ...)
  local arguments = { ... }
  return function(img)
    return gi[name](img, unpack(arguments))
  end
end

local LOCAL_OPS = {
  { "bitwise ops", call("bxor", 90) },
  { "comparisons", call("gt", 100) },
  { "arithmetic", call("multiply", 0.5) },
  { "extract", call("extract", { 2, 0 }), 3 },
  { "convert", call("convert", "rgb", "hsv"), 3 },
  { "colorize", call("colorize", { range = { 0, 255 } }) },
  { "shift", call("shift", 3, 2) },
  { "a rectangle", call("erode", 5) },
  { "a long rectangle", call("dilate", gi.se.rect(1, 200)) },
  { "a small disk", call("erode", gi.se.disk(2)) },
  { "a long line", call("dilate", gi.se.line(50, 30)) },
  {
    "windows on bits",
    function(img)
      return img:gt(30):open(3):close(gi.se.disk(1))
    end,
  },
  { "box", call("box", 7) },
  { "gaussian", call("gaussian", 2) },
  { "median", call("median", 3) },
  { "convolve", call("convolve", { { 1, 2 }, { 3, 4 } }) },
  { "adaptive_threshold", call("adaptive_threshold", 15) },
  { "census", call("census", { width = 5, height = 5 }) },
  { "argmin", call "argmin", 100 },
}

describe("at the far end of an image", function()
  for _, op in ipairs(LOCAL_OPS) do
    it(op[1] .. " give what they give on a crop", function()
      local img = noise(op[3])
      local side = math.min(CORNER, img.width)
      local inner = side - math.min(MARGIN, side - 1)
      local expected = op[2](far_end(img, side):eval()):eval()
      assert.is_true(far_end(op[2](img):eval(), inner):equals(far_end(expected, inner)))
    end)
  end

  it("geometry finds the pixels", function()
    local img = noise()
    local corner = far_end(img, 64):eval()
    assert.is_true(far_end(img:transpose():eval(), 64):equals(corner:transpose()))
    assert.is_true(img:flip("y"):eval():crop(WIDTH - 64, 0, 64, 64):equals(corner:flip("y")))
    local moved = img:warp({ { 1, 0, 2 }, { 0, 1, 1 } }, { method = "nearest" }):eval()
    assert.is_true(far_end(moved, 60):equals(far_end(corner:shift(2, 1), 60)))
    local half = img:crop(1, 0, WIDTH - 1, HEIGHT):resize((WIDTH - 1) / 2, HEIGHT / 2):eval()
    assert.is_true(far_end(half, 32):equals(corner:resize(32, 32)))
  end)

  it("measures count every sample", function()
    local img = ring():maximum(1):eval()
    assert.equal(WIDTH * HEIGHT + 16 * 199, img:sum())
    assert.equal(WIDTH * HEIGHT, img:count())
    assert.equal(200, img:max())
    local counts = img:histogram()
    assert.same({ WIDTH * HEIGHT - 16, 16 }, { counts[2], counts[201] })
  end)

  it("an object is found, measured, filled and thinned", function()
    local mask = ring():gt(0):eval()
    local labels, count = mask:label()
    assert.same({ 1, 1 }, { count, labels:get(WIDTH - 1, HEIGHT - 1) })
    local region = labels:regions()[1]
    assert.same({ 16, WIDTH - 5, HEIGHT - 3 }, { region.area, region.x, region.cy })
    labels:free()
    assert.equal(25, mask:fill_holes():count())
    assert.equal(0, mask:remove_small(17):count())
    assert.is_true(far_end(mask:thin():eval(), 9):equals(far_end(mask, 9):thin()))
    assert.equal(2, mask:bnot():distance():get(WIDTH - 3, HEIGHT - 3))
  end)

  it("a cost volume and its disparities are right", function()
    local width, height, options = LARGE and 4096 or 600, LARGE and 2160 or 12, { disparities = 512 }
    local right = gi.noise(width, height):eval()
    local left = right:shift(300, 0):eval()
    local function last_row(img)
      return img:crop(0, height - 1, width, 1)
    end
    local sums = left:hamming_cost(right, options):aggregate({ paths = 2 }):eval()
    local expected = last_row(left):hamming_cost(last_row(right), options):aggregate { paths = 2 }
    assert.is_true(last_row(sums):equals(expected))
    sums:free()
    assert.near(300, gi.stereo(left, right, options):get(width - 5, height - 1), 0.5)
  end)

  it("the last descriptor is matched", function()
    local rows = math.ceil(WIDTH * HEIGHT / 32)
    local train = gi.noise(32, rows):eval()
    assert.equal(rows - 1, (gi.match(train:crop(0, rows - 1, 32, 1), train)):get(0, 0))
  end)

  it("a file holds the pixels", function()
    local img = ring()
    img:save(scratch "ring.png")
    assert.is_true(gi.load(scratch "ring.png"):equals(img))
  end)
end)

describe("a long script", function()
  it("runs in flat memory", function()
    local code = [[
      local function resident() return io.open("/proc/self/statm"):read("*a"):match(" (%%d+)") * 4096 end
      local img, early = gi.noise(320, 240)
      for i = 1, %d do
        img = img:bxor(i %% 256):erode(3):bnot():eval()
        early = early or i == 2000 and {resident(), gi.stats()}
      end
      gi.sync()
      assert(resident() < early[1] + 2 ^ 26 and gi.stats().peak_bytes <= 2 ^ 27)
      assert(gi.stats().compiles == early[2].compiles)]]
    assert.same({ "", 0 }, { files.run(code:format(LARGE and 250000 or 4000)) })
  end)
end)
