local gi = require "gpuimg"
local plain = require "spec.support.plain"
local seeded = require "spec.support.random"

local NAN, row = 0 / 0, plain.row

describe("gray", function()
  it("equals its formula for every type", function()
    local random = seeded(1)
    for _, type in ipairs(plain.TYPES) do
      local img = random:plain(37, 5, type == "u16" and 4 or 3, type, true)
      local expected = plain.new(37, 5, 1, type, function(x, y)
        local r, g, b = img:at(x, y, 0), img:at(x, y, 1), img:at(x, y, 2)
        return plain.is_float(type) and 0.299 * r + 0.587 * g + 0.114 * b
          or math.floor((9798 * r + 19235 * g + 3735 * b + 16384) / 32768)
      end)
      plain.check(expected, img:image():gray(), type, plain.is_float(type) and 1e-4 or nil)
    end
  end)

  it("keeps grey and drops alpha", function()
    assert.same({ { 5 } }, row({ { 5, 9 } }):gray():to_table())
  end)
end)

describe("convert", function()
  -- From RGB in 0..1, on the scales of floats; then what turns those into the scales of u8.
  local SPACES = {}

  SPACES.hsv = { scale = { 0.5, 255, 255 }, offset = { 0, 0, 0 } }
  function SPACES.hsv.from_rgb(r, g, b)
    local v = math.max(r, g, b)
    local chroma = v - math.min(r, g, b)
    local sixths = v == r and (g - b) / chroma or v == g and 2 + (b - r) / chroma or 4 + (r - g) / chroma
    return { chroma == 0 and 0 or sixths * 60 % 360, v == 0 and 0 or chroma / v, v }
  end

  SPACES.ycbcr = { scale = { 255, 255, 255 }, offset = { 0, 0.5, 0.5 } }
  function SPACES.ycbcr.from_rgb(r, g, b)
    local y = 0.299 * r + 0.587 * g + 0.114 * b
    return { y, (b - y) / 1.772 + 0.5, (r - y) / 1.402 + 0.5 }
  end

  SPACES.lab = { scale = { 2.55, 1, 1 }, offset = { 0, 128, 128 } }
  function SPACES.lab.from_rgb(r, g, b)
    local function linear(v)
      return v <= 0.04045 and v / 12.92 or ((v + 0.055) / 1.055) ^ 2.4
    end
    local function f(red, green, blue, white)
      local t = (red * linear(r) + green * linear(g) + blue * linear(b)) / white
      return t > (6 / 29) ^ 3 and t ^ (1 / 3) or t / (3 * (6 / 29) ^ 2) + 4 / 29
    end
    local x, y = f(0.412453, 0.357580, 0.180423, 0.950456), f(0.212671, 0.715160, 0.072169, 1)
    return { 116 * y - 16, 500 * (x - y), 200 * (y - f(0.019334, 0.119193, 0.950227, 1.088754)) }
  end

  local bytes = seeded(2):plain(61, 20, 3, "u8")
  local function converted(space, x, y, c)
    return space.from_rgb(bytes:at(x, y, 0) / 255, bytes:at(x, y, 1) / 255, bytes:at(x, y, 2) / 255)[c + 1]
  end

  for name, space in pairs(SPACES) do
    it("takes floats to " .. name .. " and back", function()
      for type, tolerance in pairs { f32 = 1e-3, f64 = 1e-8 } do
        local rgb = plain.of(bytes:image():cast(type) / 255)
        local expected = plain.new(61, 20, 3, type, function(x, y, c)
          return converted(space, x, y, c)
        end)
        plain.check(expected, rgb:image():convert("rgb", name), name, tolerance)
        plain.check(rgb, expected:image():convert(name, "rgb"), name, tolerance / 10 + 1e-8)
      end
    end)

    it("takes u8 to " .. name .. " and back, within a level", function()
      local result = plain.of(bytes:image():convert("rgb", name))
      local floats = plain.new(61, 20, 3, "f64", function(x, y, c)
        local error = result:at(x, y, c) - converted(space, x, y, c) * space.scale[c + 1] - space.offset[c + 1]
        assert.near(0, name == "hsv" and c == 0 and (error + 90) % 180 - 90 or error, 1)
        return (result:at(x, y, c) - space.offset[c + 1]) / space.scale[c + 1]
      end)
      local expected = plain.of((floats:image():convert(name, "rgb") * 255):cast("u8"))
      plain.check(expected, result:image():convert(name, "rgb"), name, 1)
    end)
  end

  it("rounds to and from u8 Lab all but exactly", function()
    local img, scale, offset = gi.noise(512, 512, { channels = 3 }), SPACES.lab.scale, SPACES.lab.offset
    local there = (img:cast("f64") / 255):convert("rgb", "lab") * scale + offset
    local back = ((img:cast("f64") - offset) / scale):convert("lab", "rgb") * 255
    assert.equal(0, img:convert("rgb", "lab"):absdiff(there):gt(0.52):any():count())
    assert.equal(0, img:convert("lab", "rgb"):absdiff(back):gt(0.52):any():count())
  end)

  it("gives OpenCV's hues on either side of red", function()
    local hsv = row({ { 60, 0, 1 }, { 180, 0, 3 }, { 0, 0, 0 } }):convert("rgb", "hsv")
    assert.same({ { { 0, 255, 60 }, { 179, 255, 180 }, { 0, 0, 0 } } }, hsv:to_table())
  end)

  it("passes alpha through, and reorders any type", function()
    assert.same({ { { 120, 255, 255, 7 } } }, row({ { 255, 0, 0, 7 } }):convert("bgr", "hsv"):to_table())
    assert.same({ { { 3, 2, 1000 } } }, row({ { 1000, 2, 3 } }, "u16"):convert("rgb", "bgr"):to_table())
  end)

  it("carries NaN", function()
    for name in pairs(SPACES) do
      assert.same({ 1, 1, 1 }, row({ { 0.5, NAN, 0.5 } }, "f32"):convert("rgb", name):eval():isnan():get(0, 0))
    end
  end)

  it("names the way out for other types", function()
    assert.error_matches(function()
      gi.new(1, 1, { type = "u16", channels = 3 }):convert("rgb", "hsv")
    end, "convert: .*got u16; use rescale")
  end)
end)

describe("lut", function()
  it("sees a list change between calls", function()
    local img, greys, colours = row { 0, 1, 2 }, { 5, 6 }, { { 1, 2 }, { 3, 4 } }
    collectgarbage("stop")
    finally(function()
      collectgarbage("restart")
    end)
    local before = { img:lut(greys), img:lut(colours) }
    greys[2], colours[2][1] = 300, 9
    assert.same({ { 5, 300, 300 } }, img:lut(greys):to_table())
    assert.same({ { 5, 255, 255 } }, img:lut(greys, { type = "u8" }):to_table())
    assert.same({ { { 1, 2 }, { 9, 4 }, { 9, 4 } } }, img:lut(colours):to_table())
    greys[3] = 0
    assert.same({ { 5, 300, 0 } }, img:lut(greys):to_table())
    greys[3] = -1 / math.huge
    assert.equal(-math.huge, 1 / img:lut(greys, { type = "f32" }):get(2, 0))
    assert.same({ { 5, 6, 6 } }, before[1]:to_table())
    assert.same({ { { 1, 2 }, { 3, 4 }, { 3, 4 } } }, before[2]:to_table())
  end)

  it("equals its definition", function()
    local random = seeded(3)
    for _, case in ipairs {
      { "u8", 1, "u8", 1 },
      { "bit", 1, "f64", 1 },
      { "i8", 3, "i16", 1 },
      { "u8", 3, "bit", 3 },
      { "i32", 1, "f32", 2 },
      { "u32", 1, "u8", 9 },
      { "u8", 10, "u16", 10 },
    } do
      local img, entries = random:plain(45, 4, case[2], case[1]), random:plain(200, 1, case[4], case[3])
      local expected = plain.new(45, 4, math.max(case[2], case[4]), case[3], function(x, y, c)
        return entries:at(math.min(math.max(img:at(x, y, c), 0), 199), 0, c)
      end)
      plain.check(expected, random:cropped(img):lut(entries:image():to_table()[1], { type = case[3] }))
    end
  end)

  it("takes the smallest type that holds the entries", function()
    assert.equal("u8", row({ 0 }):lut({ 0, 1 }).type)
    assert.equal("i16", row({ 0 }):lut({ -1, 200 }).type)
    assert.equal("f32", row({ 0 }):lut({ { 0, 0.5 } }).type)
  end)

  it("refuses a list counted from 0, and ragged entries", function()
    assert.error_matches(function()
      row({ 0 }):lut { [0] = 1, 2 }
    end, "counted from 1")
    assert.error_matches(function()
      row({ 0 }):lut { { 1, 2 }, 3 }
    end, "entry 2")
  end)
end)

describe("colorize", function()
  it("spreads the finite range over the map, with NaN black", function()
    local img = row({ 2, 4, NAN, math.huge }, "f32")
    assert.same({ { { 48, 18, 59 }, { 122, 4, 3 }, { 0, 0, 0 }, { 122, 4, 3 } } }, img:colorize():to_table())
    assert.same({ 68, 1, 84 }, img:colorize({ map = "viridis" }):get(0, 0))
    assert.same({ 102, 102, 102 }, img:colorize({ map = "gray", range = { 0, 10 } }):get(1, 0))
  end)

  it("gives labels unlike colours, and 0 black", function()
    local colours = gi.coords(600, 1):cast("i32"):colorize({ map = "labels" }):to_table()[1]
    assert.same({ 0, 0, 0 }, colours[1])
    for i = 2, #colours do
      local a, b = colours[i - 1], colours[i]
      assert.is_true(math.abs(a[1] - b[1]) + math.abs(a[2] - b[2]) + math.abs(a[3] - b[3]) > 100)
    end
  end)
end)
