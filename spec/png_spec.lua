local core = require "gpuimg.core"
local files = require "spec.support.files"
local gi = require "gpuimg"

local chunk, pack = files.chunk, files.pack

describe("PNG", function()
  local path = files.scratch(before_each, after_each)
  local function load(png, options)
    return gi.load(path("in.png", files.png(png)), options)
  end
  local function by_libpng(file)
    return core.load(file, 0, false, true)
  end
  local function refuses(content, cause)
    local file = path("bad.png", content)
    assert.error_matches(function()
      gi.load(file)
    end, "bad%.png: .*" .. cause)
  end

  it("keeps 16 bits, with or without gamma", function()
    for _, before in ipairs { "", chunk("gAMA", pack(">", 4, 45455)) } do
      local image = load { width = 2, depth = 16, rows = "\0\1\2\1\1", before = before }
      assert.equal("u16", image.type)
      assert.same({ { 258, 257 } }, image:to_table())
    end
  end)

  it("scales depths under 8 to 0..255", function()
    assert.same({ { 255, 0, 255 } }, load { width = 3, depth = 1, rows = "\0\xA0" }:to_table())
    assert.same({ { 0, 85, 170, 255 } }, load { width = 4, depth = 2, rows = "\0\x1B" }:to_table())
  end)

  it("turns a colour key into alpha", function()
    assert.same(
      { { { 7, 0 }, { 8, 255 } } },
      load { width = 2, rows = "\0\7\8", before = chunk("tRNS", "\0\7") }:to_table()
    )
  end)

  it("expands a palette, to one channel if it is grey", function()
    local function indexed(before, options)
      return load({ width = 2, depth = 4, color = 3, rows = "\0\x10", before = before }, options):to_table()
    end
    local colors, greys, alphas = chunk("PLTE", "\1\2\3\4\5\6"), chunk("PLTE", "\9\9\9\5\5\5"), chunk("tRNS", "\7")
    assert.same({ { { 4, 5, 6 }, { 1, 2, 3 } } }, indexed(colors))
    assert.same({ { { 4, 5, 6, 255 }, { 1, 2, 3, 7 } } }, indexed(colors .. alphas))
    assert.same({ { 5, 9 } }, indexed(greys))
    assert.same({ { { 5, 255 }, { 9, 7 } } }, indexed(greys .. alphas))
    assert.same({ { 1, 0 } }, indexed(colors, { palette = "index" }))
    refuses(files.png { width = 1, color = 3, rows = "\0\2", before = colors }, "index 2")
  end)

  it("applies an orientation from before or after the pixels", function()
    local exif = chunk("eXIf", files.tiff(">", { [274] = 6 }))
    assert.same({ { 0 }, { 255 } }, load { width = 2, rows = "\0\0\255", before = exif }:to_table())
    assert.same({ { 0 }, { 255 } }, load { width = 2, rows = "\0\0\255", after = exif }:to_table())
  end)

  it("ignores a broken colour profile and surplus pixels", function()
    assert.same({ { 5 } }, load { width = 1, rows = "\0\5", before = chunk("iCCP", "x\0\0junk") }:to_table())
    assert.same({ { 5 } }, load { width = 1, rows = "\0\5\0\6" }:to_table())
  end)

  it("undoes every filter as libpng does, however the stream is cut", function()
    math.randomseed(1)
    for color, channels in pairs { [0] = 1, [2] = 3, [4] = 2, [6] = 4 } do
      for _, depth in ipairs(color == 0 and { 1, 2, 4, 8, 16 } or { 8, 16 }) do
        for _, width in ipairs { 1, 2, 16, 37 } do
          local rows = {}
          for y = 1, 12 do
            local noise = gi.noise(math.ceil(width * channels * depth / 8), 1, { seed = math.random(1e6) })
            rows[y] = string.char(math.random(0, 4)) .. noise:to_bytes()
          end
          local image = load {
            width = width,
            height = 12,
            depth = depth,
            color = color,
            rows = table.concat(rows),
            piece = math.random(300),
          }
          assert.equal(by_libpng(path "in.png"):to_bytes(), image:to_bytes())
        end
      end
    end
  end)

  it("refuses every truncation, and a change to any byte", function()
    local good = files.png { width = 3, height = 2, rows = "\1abc\4def", after = chunk("tEXt", "a\0b") }
    for i = 1, #good do
      refuses(good:sub(1, i - 1), i > 4 and "truncated" or "")
      refuses(good:sub(1, i - 1) .. string.char((good:byte(i) + 1) % 256) .. good:sub(i + 1), "")
    end
  end)

  it("refuses a wrong stream inside sound chunks", function()
    local stream = files.zlib("\0abc")
    for _, piece in ipairs { 1, 100 } do
      refuses(files.png { width = 3, stream = stream:gsub("abc", "abd"), piece = piece }, "data check")
    end
    refuses(files.png { width = 3, stream = stream:sub(1, -5) }, "Not enough")
    refuses(files.png { width = 3, height = 2, stream = stream }, "Not enough")
    refuses(files.png { width = 3, rows = "\5abc" }, "filter")
  end)

  it("packs bits from the highest, with on as white", function()
    gi.from_table({ { 1, 0, 1, 0, 0, 0, 0, 0, 1 } }, { type = "bit" }):save(path "bits.png", { compression = 0 })
    local content = files.read(path "bits.png")
    assert.equal(1, content:byte(25))
    assert.truthy(content:find("\3\0\xFC\xFF\0\xA0\x80", 1, true))
  end)

  it("saves what libpng reads back, in many strips and at every level", function()
    local x, y = gi.coords(701, 500)
    local smooth = (x * 0.3 + y * y * 0.001):cast("u8")
    local images = {
      smooth,
      gi.merge(smooth, smooth, smooth),
      gi.new(1000, 700),
      gi.new(1000, 700, { fill = 255 }),
      gi.noise(401, 300, { channels = 4, type = "u16" }),
      gi.noise(300000, 2),
      gi.noise(1, 1100000),
    }
    for _, image in ipairs(images) do
      for _, options in ipairs { {}, { compression = 0 }, { compression = 2 } } do
        image:save(path "out.png", options)
        assert.is_true(image:to_bytes() == by_libpng(path "out.png"):to_bytes())
        assert.is_true(image:to_bytes() == gi.load(path "out.png"):to_bytes())
      end
    end
    smooth:save(path "fast.png")
    smooth:save(path "small.png", { compression = 9 })
    assert.is_true(#files.read(path "small.png") < #files.read(path "fast.png"))
    assert.is_true(#files.read(path "fast.png") < 701 * 500 / 4)
  end)

  describe("on PngSuite", function()
    local data = os.getenv("GPUIMG_TEST_DATA")
    if not data then
      return pending("needs GPUIMG_TEST_DATA")
    end

    it("reads the valid files as libpng does", function()
      local valid = gi.glob(data .. "/pngsuite/[!x]*.png")
      assert.equal(161, #valid)
      for _, file in ipairs(valid) do
        assert.equal(by_libpng(file):to_bytes(), gi.load(file):to_bytes(), file)
      end
    end)

    it("refuses the malformed files with name and cause", function()
      local causes = {
        xc1n0g08 = "color type",
        xc9n2c08 = "color type",
        xcrn0g04 = "ASCII",
        xcsn0g01 = "IDAT: CRC",
        xd0n2c08 = "bit depth",
        xd3n2c08 = "bit depth",
        xd9n2c08 = "bit depth",
        xdtn0g01 = "IEND",
        xhdn0g08 = "IHDR: CRC",
        xlfn0g04 = "ASCII",
        xs1n0g01 = "Not a PNG",
        xs2n0g01 = "signature",
        xs4n0g01 = "signature",
        xs7n0g01 = "ASCII",
      }
      for name, cause in pairs(causes) do
        assert.error_matches(function()
          gi.load(data .. "/pngsuite/" .. name .. ".png")
        end, name .. ".png: .*" .. cause)
      end
    end)
  end)
end)
