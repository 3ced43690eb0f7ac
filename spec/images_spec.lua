local counts = require "spec.support.counts"
local ffi = require "ffi"
local files = require "spec.support.files"
local gi = require "gpuimg"
local pixels = require "spec.support.pixels"
local plain = require "spec.support.plain"
local trials = require "spec.support.trials"

local function packed(img)
  local array = ffi.new(pixels.C_TYPES[img.type] .. "[?]", #img, { unpack(img) })
  return ffi.string(array, ffi.sizeof(array)), array
end

describe("an image", function()
  it("tells its shape without running anything", function()
    local img = gi.noise(5, 4, { channels = 3 }) + 1
    assert.equal(
      0,
      counts.kernels(function()
        assert.same({ 5, 4, 3, "f32" }, { img.width, img.height, img.channels, img.type })
        assert.equal("image 5x4, 3 channels, f32", tostring(img))
        assert.matches("noise", img:explain())
      end)
    )
  end)

  it("is a new handle after every call but eval", function()
    local img = gi.from_table { { 1, 2 } }
    for _, same in ipairs { img:cast("u8"), img:extract(0), img:split(), gi.merge(img), img:crop(0, 0, 2, 1) } do
      assert.is_false(rawequal(img, same))
      same:free()
    end
    assert.is_true(rawequal(img, img:eval()))
    assert.same({ { 1, 2 } }, img:to_table())
  end)

  it("can be freed twice, after which it is refused and what was made of it lasts", function()
    local img = gi.from_table { { 1, 2 } }
    local inverse = img:bnot()
    img:free()
    img:free()
    assert.error_matches(function()
      img:bnot()
    end, "got a freed image")
    assert.same({ { 254, 253 } }, inverse:to_table())
  end)
end)

describe("tables, bytes and pixels", function()
  it("carry every type in and out", function()
    trials.run(1, 18, 90, function(trial)
      local img = trial:plain(nil, math.min(trial.channels, 9), true)
      local bytes, array = packed(img)
      local shape = { type = img.type, channels = img.channels }
      plain.check(img, img:image())
      assert.equal(bytes, img:image():to_bytes())
      for _, data in ipairs { bytes, array, ffi.cast("void *", array) } do
        plain.check(img, gi.from_bytes(data, img.width, img.height, shape))
      end
      local x, y = trial.random:integer(0, img.width - 1), trial.random:integer(0, img.height - 1)
      local expected = { unpack(pixels.crop(img, x, y, 1, 1)) }
      assert.same(img.channels == 1 and expected[1] or expected, img:image():get(x, y))
    end)
  end)

  it("are copied at once", function()
    local array = ffi.new("uint8_t[2]", 1, 2)
    local img = gi.from_bytes(array, 2, 1)
    array[0] = 9
    assert.same({ { 1, 2 } }, img:to_table())
  end)

  it("give plain NaN for every payload", function()
    local img = gi.from_bytes(("\255"):rep(16), 2, 1, { type = "f64" })
    for _, value in ipairs { img:get(0, 0), img:to_table()[1][2] } do
      assert.is_true(type(value) == "number" and value ~= value)
    end
  end)

  it("are refused when they do not make a rectangle", function()
    for message, call in pairs {
      ["must be a list of rows"] = { gi.from_table, { 1, 2 } },
      ["row y=1 must be a list of 2 pixels"] = { gi.from_table, { { 1, 2 }, { 3 } } },
      ["x=1, y=0 has 2 channels, and the first has 1"] = { gi.from_table, { { 1, { 2, 3 } } } },
      ["x=1, y=0 must hold numbers, got string"] = { gi.from_table, { { 1, "2" } } },
      ["must hold 4 bytes for that size and type, got 3"] = { gi.from_bytes, ffi.new("uint8_t[3]"), 2, 2 },
      ["must hold 4 bytes for that size and type, got 5"] = { gi.from_bytes, "12345", 2, 2 },
      ["an FFI array or pointer, got .*NULL"] = { gi.from_bytes, ffi.cast("void *", 0), 2, 2 },
      ["x must be from 0 to 1 and y from 0 to 2, got x=2, y=0"] = { gi.get, gi.new(2, 3), 2, 0 },
      ["is too large"] = { gi.new, 2 ^ 30, 1, { channels = 2 } },
    } do
      assert.error_matches(function()
        call[1](unpack(call, 2))
      end, message)
    end
  end)
end)

describe("new and coords", function()
  it("fill an image with a number or a list", function()
    assert.same({ { 0, 0 } }, gi.new(2, 1):to_table())
    trials.run(2, 5, 90, function(trial)
      local fill = trial:numbers(function()
        return trial.random:sample("f32")
      end)
      local expected = plain.new(trial.width, trial.height, trial.channels, trial.type, function(_, _, c)
        return type(fill) == "table" and fill[c + 1] or fill
      end)
      local options = { type = trial.type, channels = trial.channels, fill = fill }
      plain.check(expected, gi.new(trial.width, trial.height, options))
    end)
  end)

  it("give each pixel's position, also in a crop", function()
    local x, y = gi.coords(70, 9)
    assert.same({ "f32", "f32" }, { x.type, y.type })
    assert.same({ { { 68, 7 } }, { { 68, 8 } } }, gi.merge(x, y):crop(68, 7, 1, 2):to_table())
  end)
end)

describe("noise", function()
  it("is uniform over each type, and neighbours are independent", function()
    for _, type in ipairs(plain.TYPES) do
      local img, low, span, cells = plain.of(gi.noise(67, 64, { type = type, channels = 2 })), 0, 1, {}
      if not plain.is_float(type) then
        low, span = plain.RANGE[type][1], 2 ^ pixels.BITS[type]
      end
      local bins = math.min(2 ^ pixels.BITS[type], 4)
      for i = 1, #img, 2 do
        local cell = math.floor((img[i] - low) / span * bins) * bins + math.floor((img[i + 1] - low) / span * bins)
        cells[cell] = (cells[cell] or 0) + 1
      end
      local expected = #img / 2 / bins ^ 2
      for cell = 0, bins ^ 2 - 1 do
        assert.near(expected, cells[cell], 4 * math.sqrt(expected), type)
      end
    end
  end)

  it("depends on the seed, and not on the device or the threads", function()
    local code = "local b = gi.noise(301, 999, {type = '%s', seed = %d}):to_bytes() io.write(b:sub(-4000))"
    for _, type in ipairs { "u8", "f32", "f64" } do
      local here = gi.noise(301, 999, { type = type, seed = 5 }):to_bytes():sub(-4000)
      local there = files.run(code:format(type, 5) .. " print()", "--device cpu --threads 3")
      assert.is_true(here .. "\n" == there)
      assert.is_false(here == gi.noise(301, 999, { type = type, seed = 6 }):to_bytes():sub(-4000))
    end
  end)
end)

describe("equals", function()
  it("finds any one sample that differs, and takes NaN for NaN", function()
    trials.run(3, 5, 180, function(trial)
      local img = trial:plain()
      local original = trial:given(img)
      assert.is_true(original:equals(img:image()))
      local i = trial.random:pick { 1, #img, trial.random:integer(1, #img) }
      img[i] = img[i] == 1 and 0 or 1
      assert.is_false(original:equals(img:image()))
    end)
  end)

  it("is false for another size, channel count or type", function()
    local img = gi.new(2, 3)
    for _, other in ipairs { gi.new(3, 2), gi.new(2, 3, { channels = 2 }), img:cast("i8") } do
      assert.is_false(img:equals(other))
    end
  end)
end)
