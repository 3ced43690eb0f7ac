-- The scripts of docs/objects.md, on pictures whose answers are known and on public ones.
local files = require "spec.support.files"
local gi = require "gpuimg"

local scratch = files.scratch(before_each, after_each)

local DATA = os.getenv "GPUIMG_TEST_DATA"
local with_data = DATA and it or pending

local function attempt(script, ...)
  local words = { files.program(), "scripts/" .. script .. ".lua" }
  for i, word in ipairs { ... } do
    words[i + 2] = files.quote(word)
  end
  return files.shell(table.concat(words, " "))
end

local function run(...)
  local output, status = attempt(...)
  assert.equal(0, status, output)
  return output
end

local function saved(img, name)
  img:save(scratch(name))
  return scratch(name)
end

local function records(name)
  local list, columns = {}, nil
  for line in io.lines(scratch(name)) do
    local record = {}
    for cell in line:gmatch("[^,\r]+") do
      record[#record + 1] = tonumber(cell) or cell
      record[columns and columns[#record] or 0] = record[#record]
    end
    list[#list + 1], columns = columns and record or nil, columns or record
  end
  return list
end

local function disk(img, cx, cy, radius)
  local x, y = gi.coords(img.width, img.height)
  return gi.magnitude(x - cx, y - cy):le(radius)
end

describe("without arguments", function()
  for _, script in ipairs { "nuclei", "defects", "motion", "clouds" } do
    it(script .. ".lua prints its usage", function()
      local output, status = attempt(script)
      assert.matches("usage: gpuimg " .. script .. ".lua", output, 1, true)
      assert.equal(1, status)
    end)
  end
end)

describe("nuclei.lua", function()
  it("splits and measures disks that overlap", function()
    local img, centres = gi.noise(120, 90):rshift(4), { { 30, 20 }, { 50, 28 }, { 90, 50 }, { 32, 70 } }
    for _, centre in ipairs(centres) do
      img = disk(img, centre[1], centre[2], 12):where(200, img)
    end
    assert.equal(3, select(2, img:gt(100):label()))
    assert.equal("4 nuclei\n", run("nuclei", saved(img, "in.png"), scratch()))
    local nuclei, overlay = records "nuclei.csv", gi.load(scratch "nuclei.png")
    for i, centre in ipairs(centres) do
      assert.near(centre[1], nuclei[i].cx, 0.6)
      assert.near(centre[2], nuclei[i].cy, 0.6)
      assert.near(math.pi * 144, nuclei[i].area, 25)
      assert.near(200, nuclei[i].mean, 5)
    end
    assert.are_not.same(overlay:get(30, 20), overlay:get(50, 28))
  end)

  it("finds none in a blank picture", function()
    assert.equal("0 nuclei\n", run("nuclei", saved(gi.new(40, 30), "in.png"), scratch()))
  end)

  with_data("counts real nuclei, small and large", function()
    assert.equal("8 nuclei\n", run("nuclei", DATA .. "/images/nuclei_16bit.tif", scratch()))
    run("nuclei", DATA .. "/images/nuclei_human_8bit.tif", scratch())
    assert.near(320, #records "nuclei.csv", 15)
  end)
end)

describe("defects.lua", function()
  it("boxes two flaws, and not noise or a shift of one pixel", function()
    local golden = "scripts/samples/coffee.png"
    local good = gi.load(golden):shift(1, -1, { border = "replicate" })
    good = (good + gi.noise(good.width, good.height, { channels = 3 }) / 8 - 16):cast("u8")
    assert.equal("0 defects\n", run("defects", golden, saved(good, "good.png"), scratch "out.png"))
    local bad = disk(good, 300, 140, 4):bor(disk(good, 500, 300, 9)):where({ 0, 0, 255 }, good)
    local output = run("defects", golden, saved(bad, "bad.png"), scratch "out.png")
    assert.equal("defect at 300, 140\ndefect at 500, 300\n2 defects\n", output)
    local boxes = gi.load(scratch "out.png"):ne(bad):any():regions()
    assert.same({ 2, 292, 17, 487, 27 }, { #boxes, boxes[1].x, boxes[1].width, boxes[2].x, boxes[2].width })
  end)
end)

describe("motion.lua", function()
  it("follows a square, and leaves no ghost where it began", function()
    local scene = gi.noise(120, 40, { channels = 3 }):rshift(2)
    local square = gi.new(10, 8, { channels = 3, fill = 250 })
    for i = 1, 6 do
      saved(scene:paste(square, 15 * i, 12), i .. ".png")
    end
    assert.equal("6 objects in 6 frames\n", run("motion", scratch "*.png", scratch "out"))
    for i, object in ipairs(records "out/motion.csv") do
      assert.same({ i, 15 * i, 12, 10, 8, 80 }, { unpack(object) })
      assert.same({ 0, 255, 0 }, gi.load(scratch("out/" .. i .. "_motion.png")):get(15 * i, 12))
    end
  end)

  with_data("finds the near car on a road", function()
    run("motion", DATA .. "/images/video/*.png", scratch())
    local largest = {}
    for _, object in ipairs(records "motion.csv") do
      largest[object.frame] = object.area > (largest[object.frame] or { area = 0 }).area and object
        or largest[object.frame]
    end
    assert.near(241, largest.frame30.x, 4)
    assert.near(227, largest.frame35.x, 4)
  end)
end)

describe("clouds.lua", function()
  it("grows each kind of flag, but not snow, and not into the fill", function()
    local clear, fill, cloud, likely, shadow, snow, cirrus = 2720, 1, 2800, 2752, 2976, 3744, 6816
    local row = { fill, cloud, clear, clear, snow, clear, likely, clear, clear, shadow, clear, clear, cirrus }
    local output = run("clouds", saved(gi.from_table({ row }, { type = "u16" }), "in.tif"), scratch "out.tif", "1")
    assert.same({ { 0, 1, 1, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1 } }, gi.load(scratch "out.tif"):ne(0):to_table())
    assert.equal("83.33% of the scene is masked\n", output)
  end)

  with_data("masks the flagged pixels of a real scene", function()
    run("clouds", DATA .. "/images/landsat8_c1_bqa.tif", scratch "out.tif", "0")
    assert.equal(153, gi.load(scratch "out.tif"):count())
  end)
end)
