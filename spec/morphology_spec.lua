local counts = require "spec.support.counts"
local files = require "spec.support.files"
local gi = require "gpuimg"
local new_random = require "spec.support.random"
local plain = require "spec.support.plain"
local reference = require "spec.support.morphology"
local trials = require "spec.support.trials"

local BORDERS = { false, false, false, "replicate", "reflect", "wrap", 0, 100 }

local function row(values, type)
  return gi.from_table({ values }, { type = type })
end

local function cells_of(element)
  local reach = 20
  local dot = gi.new(2 * reach + 1, 2 * reach + 1):paste(gi.new(1, 1, { fill = 1 }), reach, reach)
  local cells = {}
  for y, values in ipairs(dot:dilate(element):to_table()) do
    for x, value in ipairs(values) do
      cells[#cells + 1] = value == 1 and { x - 1 - reach, y - 1 - reach } or nil
    end
  end
  return cells
end

-- Each returns an element and its cells.
local function box(random, width, height, test)
  local anchor = random:integer(0, 1) == 0 and { random:integer(0, width - 1), random:integer(0, height - 1) } or nil
  local cells, rows = reference.cells(width, height, test, anchor)
  if #cells == 0 then
    return box(random, width, height)
  end
  return gi.se.from(rows, { anchor = anchor }), cells
end

local function speckled(random, width, height, share)
  return box(random, width, height, function()
    return random:fraction() < share
  end)
end

local function disk(radius)
  return gi.se.disk(radius),
    (reference.cells(2 * radius + 1, 2 * radius + 1, function(x, y)
      return x * x + y * y <= radius * radius
    end))
end

-- The most width and height of the image, and its element. Between them they take every path.
local KINDS = {
  {
    "small rectangles",
    70,
    20,
    function(random)
      return box(random, random:integer(1, 9), random:integer(1, 9))
    end,
  },
  {
    "long rectangles",
    300,
    6,
    function(random)
      return box(random, random:integer(10, 400), random:integer(1, 2))
    end,
  },
  {
    "tall rectangles",
    9,
    200,
    function(random)
      return box(random, random:integer(1, 2), random:integer(10, 300))
    end,
  },
  {
    "small shapes",
    270,
    12,
    function(random)
      return speckled(random, random:integer(1, 7), random:integer(1, 7), 0.6)
    end,
  },
  {
    "large sparse shapes",
    70,
    50,
    function(random)
      return speckled(random, random:integer(20, 90), random:integer(20, 70), 0.01)
    end,
  },
  {
    "shapes with long chords",
    150,
    5,
    function(random)
      return speckled(random, random:integer(60, 200), random:integer(2, 3), 0.985)
    end,
  },
  {
    "crosses",
    90,
    60,
    function(random)
      local width, height = random:integer(1, 150), random:integer(1, 50)
      return gi.se.cross(width, height),
        (reference.cells(width, height, function(x, y)
          return x == 0 or y == 0
        end))
    end,
  },
  {
    "disks",
    40,
    22,
    function(random)
      return disk(random:pick { 1, 2, 3, 7, 15, 18 })
    end,
  },
}

-- Hardly a sample of noise is left under a large element, so extremes must be rare.
local function picture(random, width, height, channels, type, cells, dilate)
  return plain.new(width, height, channels, type, function()
    local rare = random:fraction() < 1.5 / #cells
    if type == "bit" then
      return rare == dilate and 1 or 0
    end
    return rare and random:sample(type) or (dilate and 20 or 100) + random:integer(0, 20)
  end)
end

describe("erosion and dilation", function()
  for number, kind in ipairs(KINDS) do
    it("equal the reference with " .. kind[1], function()
      for seed = 1, trials.count(6, 36) do
        local random = new_random(1000 * number + seed)
        local type = plain.TYPES[(seed * 2 + number) % #plain.TYPES + 1]
        local channels, border = random:pick { 1, 1, 1, 2, 3, 4, 9 }, random:pick(BORDERS) or nil
        local element, cells = kind[4](random)
        local width, height = random:integer(1, kind[2]), random:integer(1, kind[3])
        local name = random:pick { "erode", "dilate" }
        local img = picture(random, width, height, channels, type, cells, name == "dilate")
        local given = random:integer(0, 1) == 0 and img:image() or random:cropped(img)
        local result = given[name](given, element, { border = border })
        plain.check(reference[name](img, cells, border), result, ("seed %d, %s %s"):format(seed, name, element))
      end
    end)
  end

  -- Too large for the reference. The same window in small steps is checked against that above.
  it("agree across the seams of tiles", function()
    for _, type in ipairs { "bit", "u8", "f32" } do
      local img = gi.noise(2300, 290, { type = "f32", seed = 3 })
      img = (type == "bit" and img:gt(0.001) or (img ^ 0.1 * 255):cast(type)):eval()
      for _, element in ipairs { 3, gi.se.rect(40, 18), gi.se.disk(4), gi.se.disk(20) } do
        local whole = img:erode(element):eval()
        for left = 0, 2100, 700 do
          local part = img:crop(left, 60, 200, 230):eval():erode(element)
          assert.is_true(part:crop(24, 24, 152, 206):equals(whole:crop(left + 24, 84, 152, 206)))
        end
      end
    end
  end)

  it("spread one pixel over exactly a huge rectangle", function()
    for _, type in ipairs { "bit", "u8" } do
      for _, size in ipairs { { 40001, 9000, 3, 1 }, { 3, 1, 40001, 9000 }, { 700, 301, 500, 200 } } do
        local width, columns, height, rows = unpack(size)
        local x, y = math.floor(width / 2), math.floor(height / 2)
        local blank = gi.new(width, height, { type = type })
        local dot = blank:paste(gi.new(1, 1, { type = type, fill = 1 }), x, y):eval()
        local spot = gi.new(columns, rows, { type = type, fill = 1 })
        local expected = blank:paste(spot, x - math.floor(columns / 2), y - math.floor(rows / 2))
        assert.is_true(dot:dilate(gi.se.rect(columns, rows)):equals(expected))
      end
    end
  end)

  it("take any border with a disk far larger than the image", function()
    local element, cells = disk(12)
    for seed, border in ipairs { "wrap", "reflect", "replicate", 90 } do
      local img = new_random(seed):plain(5, 3, 1, "u8")
      local expected = reference.erode(img, cells, border)
      plain.check(expected, img:image():erode(element, { border = border }))
      plain.check(expected, img:image():erode(gi.se.disk(65536), { border = border }))
    end
  end)

  it("repeat", function()
    local random = new_random(5)
    for _, border in ipairs { false, "wrap", "replicate", "reflect", 200 } do
      for _, share in ipairs { 1, 0.6 } do
        local element, cells = speckled(random, 4, 3, share)
        local img = random:plain(23, 11, 1, "u8")
        local expected = img
        for _ = 1, 3 do
          expected = reference.dilate(expected, cells, border or nil)
        end
        plain.check(expected, img:image():dilate(element, { iterations = 3, border = border or nil }))
      end
    end
  end)

  it("give the same in a chain of windows on bits as one by one", function()
    for seed = 1, trials.count(6, 30) do
      local random = new_random(seed)
      local img = gi.noise(random:integer(1, 1100), random:integer(1, 150), { seed = seed }):gt(100):eval()
      local chained, stepped = img, img
      for step = 1, random:integer(2, 10) do
        local element = speckled(random, random:integer(1, 6), random:integer(1, 6), random:pick { 1, 0.4 })
        local name = step % 2 == 0 and "erode" or "dilate"
        chained, stepped = gi[name](chained, element), gi[name](stepped, element):eval()
      end
      assert.is_true(chained:equals(stepped))
    end
  end)

  it("take per-pixel work before and after", function()
    local img, other = gi.noise(301, 40, { type = "f32" }):eval(), gi.noise(301, 40, { type = "f32", seed = 1 }):eval()
    for _, element in ipairs { 5, gi.se.rect(200, 1), gi.se.disk(2), gi.se.disk(17) } do
      local stepped = (img + other):eval():erode(element):eval():gt(0.1)
      assert.is_true((img + other):erode(element):gt(0.1):equals(stepped))
    end
  end)

  it("mirror the element in dilation, and count only its cells", function()
    assert.same({ { 0, 0, 9, 0, 0 } }, row({ 0, 0, 9, 0, 0 }):close(gi.se.from { "11" }):to_table())
    assert.same({ { 0, 9, 9, 0, 0 } }, row({ 0, 0, 9, 0, 0 }):dilate(gi.se.from { "110" }):to_table())
    assert.same({ { 1, 5, 1 } }, row({ 5, 1, 5 }):erode(gi.se.from { "101" }):to_table())
  end)

  it("ignore what lies outside, also outside a crop", function()
    local inf = math.huge
    assert.same({ { -3, -3, -3 } }, row({ -5, -3, -7 }, "i8"):dilate(3):to_table())
    assert.same({ { inf, inf } }, row({ inf, inf }, "f32"):erode(3):to_table())
    assert.same({ { 1, 1, 1 } }, row({ 1, 1, 1 }):close(3):to_table())
    assert.same({ { 5, 5, 5 } }, row({ 1, 5, 2 }):dilate(301):to_table())
    local sevens = gi.new(6, 6, { fill = 255 }):paste(gi.new(2, 2, { fill = 7 }), 2, 2):eval():crop(2, 2, 2, 2)
    assert.same({ { 7, 7 }, { 7, 7 } }, sevens:dilate(3):to_table())
  end)

  it("skip NaN in either direction", function()
    assert.same({ { 2, 2, 4, 5, 5 } }, row({ 1, 2, 0 / 0, 4, 5 }, "f32"):dilate(3):to_table())
    assert.same({ { 5, 5, 4, 2, 2 } }, row({ 5, 4, 0 / 0, 2, 1 }, "f32"):dilate(3):to_table())
  end)

  it("grow a diamond from two rounds of a cross, and nothing from none", function()
    local dot = gi.new(7, 7):paste(gi.new(1, 1, { fill = 1 }), 3, 3):eval()
    assert.is_true(dot:dilate(gi.se.cross(3, 3), { iterations = 2 }):equals(dot:dilate(gi.se.diamond(2))))
    assert.equal(13, dot:dilate(gi.se.diamond(2)):count())
    assert.is_true(dot:dilate(gi.se.cross(3, 3), { iterations = 0 }):equals(dot))
  end)
end)

describe("opening and closing", function()
  it("bound the image and are idempotent, for any element", function()
    for seed = 1, trials.count(4, 40) do
      local random = new_random(seed)
      local element = KINDS[seed % #KINDS + 1][4](random)
      local type = random:pick { "bit", "u8", "i16", "f32" }
      local img = gi.noise(random:integer(1, 90), random:integer(1, 60), { type = type, seed = seed }):eval()
      local opened, closed = img:open(element):eval(), img:close(element):eval()
      assert.equal(0, opened:gt(img):bor(closed:lt(img)):count())
      assert.is_true(opened:open(element):equals(opened))
      assert.is_true(closed:close(element):equals(closed))
    end
  end)
end)

describe("gradient, tophat and blackhat", function()
  for type, result in pairs { bit = "bit", u8 = "u8", i8 = "u8", i32 = "u32", f32 = "f32" } do
    it(("take %s to %s"):format(type, result), function()
      local random = new_random(9)
      local img, cells = random:plain(19, 7, 2, type, true), reference.cells(3, 2)
      local eroded, dilated = reference.erode(img, cells), reference.dilate(img, cells)
      for name, pair in pairs {
        gradient = { dilated, eroded },
        tophat = { img, reference.dilate(eroded, cells) },
        blackhat = { reference.erode(dilated, cells), img },
      } do
        local expected = plain.new(19, 7, 2, result, function(x, y, c)
          return pair[1]:at(x, y, c) - pair[2]:at(x, y, c)
        end)
        plain.check(expected, gi[name](img:image(), gi.se.rect(3, 2)), name)
      end
    end)
  end
end)

describe("a large disk", function()
  it("is drawn around each point of a tall image", function()
    for _, case in ipairs { { "u8", 16 }, { "u8", 31 }, { "u16", 40 }, { "f32", 31 } } do
      local type, radius = unpack(case)
      local x, y = gi.coords(150, 330)
      local points, disks = gi.new(150, 330, { type = type }), gi.new(150, 330, { type = type })
      for i = 1, 9 do
        local squares = (x - 53 * i % 150) ^ 2 + (y - 36 * i) ^ 2
        points = gi.where(squares:eq(0), 20 * i, points):cast(type):eval()
        disks = gi.where(squares:le(radius ^ 2), 20 * i, disks):cast(type):eval()
      end
      assert.is_true(points:dilate(gi.se.disk(radius)):equals(disks), type)
    end
  end)
end)

describe("hit_or_miss", function()
  it("equals the reference", function()
    local patterns = { { "1.0" }, { "01", "11" }, { "000", "010", "000" }, { "0.", ".0" }, { "1", "1" } }
    for seed, rows in ipairs(patterns) do
      local mask, border = new_random(seed):plain(75, 30, 1, "bit"), ({ 0, nil, "wrap" })[seed]
      local expected = plain.new(75, 30, 1, "bit", function(x, y)
        for j, text in ipairs(rows) do
          for i, wanted in text:gmatch "()([01])" do
            local found = mask:at(x + i - 1 - math.floor(#text / 2), y + j - 1 - math.floor(#rows / 2), 0, border)
            if found and found ~= tonumber(wanted) then
              return 0
            end
          end
        end
        return 1
      end)
      plain.check(expected, mask:image():hit_or_miss(rows, { border = border }))
    end
  end)

  it("tells one pattern's anchors apart", function()
    local mask = gi.from_table({ { 0, 1, 0, 0 } }, { type = "bit" })
    assert.same({ { 0, 1, 0, 0 } }, mask:hit_or_miss({ "10" }, { anchor = { 0, 0 } }):to_table())
    assert.same({ { 1, 0, 1, 0 } }, mask:hit_or_miss({ "10" }, { anchor = { 1, 0 } }):to_table())
  end)

  it("refuses a pattern that asks for nothing", function()
    assert.error_matches(function()
      gi.new(3, 3):hit_or_miss { "..." }
    end, 'hit_or_miss: the pattern must have a "1" or a "0"')
  end)
end)

describe("gi.se", function()
  it("makes the cells of its definitions", function()
    for element, test in pairs {
      [gi.se.disk(5)] = function(x, y)
        return x * x + y * y <= 25
      end,
      [gi.se.disk(2.5)] = function(x, y)
        return x * x + y * y <= 6.25
      end,
      [gi.se.diamond(3)] = function(x, y)
        return math.abs(x) + math.abs(y) <= 3
      end,
      [gi.se.cross(4, 3)] = function(x, y)
        return y == 0 and x >= -2 and x <= 1 or x == 0 and math.abs(y) <= 1
      end,
      [gi.se.line(5, 45)] = function(x, y)
        return x == -y and math.abs(x) <= 2
      end,
      [gi.se.line(7, 90)] = function(x, y)
        return x == 0 and math.abs(y) <= 3
      end,
    } do
      assert.same((reference.cells(41, 41, test)), cells_of(element))
    end
  end)

  it("makes lines of as many cells as asked, near the true line", function()
    for degrees = -40, 200, trials.count(80, 7) do
      local cells, angle = cells_of(gi.se.line(31, degrees)), math.rad(degrees)
      assert.equal(31, #cells)
      for _, cell in ipairs(cells) do
        assert.is_true(math.abs(cell[1] * math.sin(angle) + cell[2] * math.cos(angle)) <= 0.5)
      end
    end
  end)

  it("refuses an empty element, ragged rows and an anchor outside", function()
    for message, arguments in pairs {
      ["must have a cell that is on"] = { { { 0, 0, 0 } } },
      ["must have one length"] = { { "11", "1" } },
      ["anchor must lie inside the 3x1 element"] = { { "111" }, { anchor = { 3, 0 } } },
    } do
      assert.error_matches(function()
        gi.se.from(unpack(arguments))
      end, message)
    end
  end)
end)

describe("the cost of morphology", function()
  local img = gi.noise(300, 200):eval()

  it("is one kernel for consecutive small windows on bits", function()
    local mask = img:gt(128):eval()
    assert.equal(
      1,
      counts.kernels(function()
        mask:open(5):close(15):dilate(gi.se.disk(3)):eval()
      end)
    )
  end)

  it("is one kernel up to 127 by 127, and for a border that changes nothing", function()
    assert.equal(
      3,
      counts.kernels(function()
        img:erode(127):eval()
        img:erode(15, { border = "reflect" }):eval()
        img:erode(gi.se.disk(7), { border = "replicate" }):eval()
      end)
    )
  end)

  it("is a few compiles for all squares and disks up to 100", function()
    local _, commas = (os.getenv "GPUIMG_COMPILE_FOR" or ""):gsub(",", "")
    for shape, most in pairs { rect = 4, disk = 22 } do -- For each architecture, with an empty cache.
      assert.is_true(counts.compiles(function()
        for size = 1, 100 do
          img:erode(gi.se[shape](size)):eval()
        end
      end) <= most * (commas + 1))
    end
  end)

  it("is at most twice the image in scratch memory", function()
    for _, element in ipairs { "1001", "5000", "gi.se.disk(50)", "gi.se.line(301, 30)", '63, {border = "wrap"}' } do
      local code = [[
        local gi = require "gpuimg"
        gi.noise(1024, 600):eval():erode(%s):eval()
        print(gi.stats().peak_bytes / (1024 * 600) - 2)]]
      local scratch = files.run(code:format(element))
      assert.is_true(tonumber(scratch) <= 2, element .. " takes " .. scratch)
    end
  end)
end)
