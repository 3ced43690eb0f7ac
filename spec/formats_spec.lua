local files = require "spec.support.files"
local gi = require "gpuimg"

local pack = files.pack
local TYPES = { "bit", "u8", "i8", "u16", "i16", "u32", "i32", "f32", "f64" }

describe("the format", function()
  local path = files.scratch(before_each, after_each)
  local function load(content, options)
    return gi.load(path("in", content), options)
  end
  local function loads_as(type, rows, content, options)
    local image = load(content, options)
    assert.same({ type, rows }, { image.type, image:to_table() })
  end
  local function refuses(content, cause)
    assert.error_matches(function()
      load(content)
    end, "/in: .*" .. cause)
  end
  local function saved(image, name, options)
    image:save(path(name), options)
    return files.read(path(name))
  end

  describe("JPEG", function()
    local function with_orientation(jpeg, order, orientation)
      local exif = "Exif\0\0" .. files.tiff(order, { [274] = orientation })
      return jpeg:sub(1, 2) .. "\xFF\xE1" .. pack(">", 2, #exif + 2) .. exif .. jpeg:sub(3)
    end

    it("applies all eight orientations", function()
      local jpeg = saved(gi.from_table { { 0, 50, 100 }, { 150, 200, 250 } }, "a.jpg", { quality = 100 })
      local rows = load(jpeg):to_table()
      local a, b, c = unpack(rows[1])
      local d, e, f = unpack(rows[2])
      assert.near(50, b, 2)
      for orientation, upright in ipairs {
        { { a, b, c }, { d, e, f } },
        { { c, b, a }, { f, e, d } },
        { { f, e, d }, { c, b, a } },
        { { d, e, f }, { a, b, c } },
        { { a, d }, { b, e }, { c, f } },
        { { d, a }, { e, b }, { f, c } },
        { { f, c }, { e, b }, { d, a } },
        { { c, f }, { b, e }, { a, d } },
        { { a, b, c }, { d, e, f } },
      } do
        loads_as("u8", upright, with_orientation(jpeg, orientation % 2 == 0 and "<" or ">", orientation))
      end
    end)

    it("refuses a cut or damaged scan, and accepts padding", function()
      local jpeg = saved(gi.noise(64, 64, { channels = 3 }), "a.jpg")
      for _, length in ipairs { 10, 300, 2000, #jpeg - 2 } do
        refuses(jpeg:sub(1, length), "truncated")
      end
      refuses(jpeg:sub(1, 2000) .. "\xFF\xD9", "premature end")
      refuses(jpeg:sub(1, -3) .. ("left over"):rep(9) .. "\xFF\xD9", "extraneous")
      assert.equal(load(jpeg):to_bytes(), load(jpeg:sub(1, -3) .. ("\0"):rep(40) .. "\xFF\xD9trailer"):to_bytes())
    end)

    it("writes and reads strips alike on any number of threads, and misses no damage in them", function()
      local code = ("gi.noise(531, 563, {channels = %%d}):save(%q) gi.load(%q):save(%q)"):format(
        path "a.jpg",
        path "a.jpg",
        path "a.npy"
      )
      for _, channels in ipairs { 1, 3 } do
        local results = {}
        for i, threads in ipairs { 1, 2, 7 } do
          assert.equal("", (files.run(code:format(channels), "--device cpu --threads " .. threads)))
          results[i] = files.read(path "a.jpg") .. files.read(path "a.npy")
          assert(results[i] == results[1], threads .. " threads differ")
        end
      end
      local jpeg = files.read(path "a.jpg")
      for at in jpeg:gmatch("()\xFF[\xD0-\xD7]") do
        refuses(jpeg:sub(1, at - 400) .. jpeg:sub(at), "Corrupt JPEG")
        refuses(jpeg:sub(1, at - 1) .. jpeg:sub(at + 2), "Corrupt JPEG")
        refuses(jpeg:sub(1, at - 1), "truncated")
      end
    end)

    it("trades size for quality, and makes on white", function()
      local noise = gi.noise(64, 64)
      assert.is_true(#saved(noise, "a.jpg", { quality = 20 }) < #saved(noise, "a.jpg") / 2)
      loads_as("u8", { { 255 } }, saved(gi.new(1, 1, { type = "bit", fill = 1 }), "a.jpg"))
    end)
  end)

  describe("TIFF", function()
    local function tiff(width, bits, photometric, strips, more, order)
      local tags = { [256] = width, [257] = 1, [258] = bits, [262] = photometric }
      for number, value in pairs(more or {}) do
        tags[number] = value
      end
      return files.tiff(order or "<", tags, strips)
    end

    it("interleaves planes, in either byte order", function()
      for _, order in ipairs { "<", ">" } do
        local planes = { pack(order, 2, 1, 2), pack(order, 2, 3, 4), pack(order, 2, 5, 6) }
        loads_as("u16", { { { 1, 3, 5 }, { 2, 4, 6 } } }, tiff(2, 16, 2, planes, { [277] = 3, [284] = 2 }, order))
        loads_as("u32", { { 0x010203, 7 } }, tiff(2, 24, 1, { pack(order, 3, 0x010203, 7) }, {}, order))
      end
    end)

    it("scales under 8 bits, and not above", function()
      loads_as("u8", { { 255, 0, 255 } }, tiff(3, 1, 1, { "\xA0" }))
      loads_as("u8", { { 255, 36 } }, tiff(2, 3, 1, { "\xE4" }))
      loads_as("u16", { { 0xABC, 0xDEF } }, tiff(2, 12, 1, { "\xAB\xCD\xEF" }))
      loads_as("i16", { { -1, 5 } }, tiff(2, 12, 1, { "\xFF\xF0\x05" }, { [339] = 2 }))
    end)

    it("widens short floats", function()
      loads_as(
        "f32",
        { { -1.5, 2 ^ -24, math.huge } },
        tiff(3, 16, 1, { pack("<", 2, 0xBE00, 1, 0x7C00) }, { [339] = 3 })
      )
      loads_as("f32", { { -1.5, 2 ^ -78 } }, tiff(2, 24, 1, { pack("<", 3, 0xBF8000, 1) }, { [339] = 3 }))
    end)

    it("inverts min-is-white integers, but not alpha or floats", function()
      loads_as("u8", { { 0, 255 } }, tiff(2, 1, 0, { "\x80" }))
      loads_as("u16", { { 0x543, 0xFFF } }, tiff(2, 12, 0, { "\xAB\xC0\0" }))
      loads_as("u8", { { { 254, 2 } } }, tiff(1, 8, 0, { "\1\2" }, { [277] = 2, [338] = 2 }))
      loads_as("f32", { { 1.5 } }, tiff(1, 16, 0, { "\0\x3E" }, { [339] = 3 }))
    end)

    it("expands a palette, and turns CMYK and YCbCr into RGB", function()
      local indexed = tiff(2, 1, 3, { "\x80" }, { [320] = { 0x0101, 0x0202, 0x0303, 0x0404, 0x0505, 0xFFFF } })
      loads_as("u8", { { { 2, 4, 255 }, { 1, 3, 5 } } }, indexed)
      loads_as("u8", { { 1, 0 } }, indexed, { palette = "index" })
      loads_as(
        "u8",
        { { { 0, 255, 255 }, { 204, 204, 0 } } },
        tiff(2, 8, 5, { "\255\0\0\0\0\0\255\51" }, { [277] = 4 })
      )
      loads_as("u8", { { { 90, 90, 90 } } }, tiff(1, 8, 6, { "\90\128\128" }, { [277] = 3, [530] = { 1, 1 } }))
    end)

    it("applies its orientation", function()
      loads_as("u8", { { 0 }, { 255 } }, tiff(2, 8, 1, { "\0\255" }, { [274] = 6 }))
    end)

    it("refuses damage in every compression", function()
      for _, case in ipairs { { "u8", "deflate" }, { "u8", "lzw" }, { "u8", "packbits" }, { "bit" } } do
        local good = saved(gi.noise(90, 90, { type = case[1] }), "a.tif", { compression = case[2] })
        refuses(good:sub(1, 500) .. ("\0"):rep(300) .. good:sub(801), "")
        refuses(good:sub(1, -40), "truncated")
      end
      refuses(tiff(4, 8, 1, nil, { [273] = 5000, [279] = 4 }), "truncated")
      refuses(tiff(1, 8, 1, { "x" }, { [259] = 12345 }), "compression 12345")
    end)

    it("names the cause where a download stopped before the directory", function()
      refuses("II*\0" .. pack("<", 4, 8) .. ("\0"):rep(99), "directory is empty")
    end)

    it("has as many pages as it has", function()
      local file = path("in", tiff(1, 8, 1, { "x" }))
      assert.equal(1, gi.pages(file))
      assert.error_matches(function()
        gi.load(file, { page = 1 })
      end, "no page 1: its pages are 0 to 0")
    end)

    it("saves masks as G4", function()
      assert.truthy(saved(gi.noise(9, 9, { type = "bit" }), "a.tif"):find(pack("<", 2, 259, 3, 1, 0, 4), 1, true))
    end)
  end)

  describe("PNM", function()
    it("reads text and bytes, with comments and any line ends", function()
      loads_as("u8", { { 0, 255, 0 } }, "P1\n# a comment\n3 1\n10 1")
      loads_as("u8", { { 0, 255, 0 } }, "P4 3 1\n\xA0")
      loads_as("u8", { { 0, 85 }, { 170, 255 } }, "P2\r\n2 2\r\n3\r\n0 1\r\n2 3")
      loads_as("u16", { { { 1, 2, 1000 } } }, "P3 1 1 1000 1 2 1000\n")
      loads_as("u16", { { 258 } }, "P5 1 1 4095\n\1\2")
      loads_as("u8", { { { 10, 32, 35 } } }, "P6 1#wide\n1 255\n\n #")
      loads_as("u8", { { 7, 8 } }, "P5\r\n2 1\r\n255\r\n\7\8")
      loads_as(
        "u8",
        { { { 1, 2 } } },
        "P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n\1\2"
      )
    end)

    it("names what is wrong", function()
      refuses("P5 2 2 255\nabc", "truncated")
      refuses("P2 2 1 255 1", "truncated")
      refuses("P5 1 1 15\n\16", "above the header's maximum")
      refuses("P5 -1 1 255\n", 'width must be a whole number, got "%-1"')
      refuses("P5 1 1 0\n\0", "maximum must be")
      refuses("P5 0 1 255\n", "at least 1x1")
    end)

    it("saves on as white", function()
      local mask = gi.from_table({ { 1, 0, 1 } }, { type = "bit" })
      assert.equal("P4\n3 1\n\x40", saved(mask, "a.pbm"))
      assert.equal("P5\n3 1\n255\n\255\0\255", saved(mask, "a.pgm"))
    end)
  end)

  it("PFM runs upwards, and its scale gives only the byte order", function()
    loads_as("f32", { { 2 }, { 1 } }, "Pf\n1 2\n-0.25\n" .. pack("<", 4, 0x3F800000, 0x40000000))
    loads_as("f32", { { 2 }, { 1 } }, "Pf\n1 2\n4\n" .. pack(">", 4, 0x3F800000, 0x40000000))
    refuses("PF\n1 1\n-1\n12345678", "truncated")
  end)

  describe("NPY", function()
    it("reads Fortran order and big-endian", function()
      loads_as("u16", { { 1, 3, 5 }, { 2, 4, 6 } }, files.npy(">u2", "(2, 3)", pack(">", 2, 1, 2, 3, 4, 5, 6), true))
      loads_as("u8", { { { 1, 3 }, { 2, 4 } } }, files.npy("|u1", "(1, 2, 2)", "\1\2\3\4", true))
      loads_as("bit", { { 1, 1 }, { 0, 1 } }, files.npy("|b1", "(2, 2)", "\1\0\1\1", true))
      loads_as("i8", { { -1, 1 } }, files.npy("|i1", "(2,)", "\255\1"))
    end)

    it("takes 64-bit integers only where f64 is exact", function()
      loads_as("f64", { { -1, 2 ^ 60 } }, files.npy("<i8", "(1, 2)", ("\255"):rep(8) .. pack("<", 8, 2 ^ 60)))
      refuses(files.npy("<u8", "(1, 1)", "\1\0\0\0\0\0\x20\0"), "9007199254740993 has no exact")
    end)

    it("names what is no image", function()
      refuses(files.npy("<c8", "(1, 1)", "12345678"), 'dtype "<c8"')
      refuses(files.npy("|u1", "(1, 1, 1, 1)", "1"), "1 to 3 dimensions")
      refuses(files.npy("|u1", "(1, 1, 2000)", ""), "1 to 1024 channels")
      refuses(files.npy("|u1", "(2, 2)", "123"), "truncated")
    end)
  end)

  describe("with other libraries", function()
    local helper = "python3 -W ignore spec/support/other_readers.py"
    local cases

    before_each(function()
      cases = {}
    end)
    local function expect(file, image, page)
      local samples = path(#cases .. ".expected.npy")
      image:save(samples)
      cases[#cases + 1] = table.concat({ file, page or 0, samples }, "\t")
    end
    local function expect_as_loaded(file)
      for page = 0, gi.pages(file) - 1 do
        expect(file, gi.load(file, { page = page }), page)
      end
    end
    local function compare(at_least)
      assert.is_true(#cases >= at_least)
      local list = path("list", table.concat(cases, "\n"))
      assert.equal(("compared %d\n"):format(#cases), (files.shell(helper .. " compare " .. list)))
    end

    -- Calls back with each file saved, and the image that it should hold.
    local function save_every_kind(check)
      local count = 0
      local function try(extension, types, channel_counts, options)
        for _, type in ipairs(types) do
          for _, channels in ipairs(channel_counts) do
            count = count + 1
            local file = path(count .. extension)
            local image = gi.noise(37, 11, { type = type, channels = channels, seed = count })
            image:save(file, options)
            if type == "bit" and extension ~= ".npy" then
              image = gi.from_bytes(image:to_bytes():gsub("\1", "\255"), 37, 11, { channels = channels })
            end
            check(file, image)
          end
        end
      end
      try(".npy", TYPES, { 1, 3, 7 })
      try(".tif", TYPES, { 1, 2, 3, 4, 7 })
      for _, name in ipairs { "none", "lzw", "packbits", 6 } do
        try(".tif", TYPES, { 1, 3 }, { compression = name })
      end
      try(".png", { "bit", "u8", "u16" }, { 1, 2, 3, 4 })
      try(".pnm", { "bit", "u8" }, { 1, 3 })
      try(".pgm", { "u16" }, { 1 })
      try(".pfm", { "f32" }, { 1 })
      return try
    end

    it("is not needed to read back what was saved", function()
      local try = save_every_kind(function(file, image)
        local loaded = gi.load(file)
        assert.same({ tostring(image), image:to_bytes() }, { tostring(loaded), loaded:to_bytes() }, file)
      end)
      try(".pam", { "bit", "u8", "u16" }, { 1, 4, 7 })
      try(".ppm", { "u16" }, { 3 })
      try(".pfm", { "f32" }, { 3 })
    end)

    if not files.has_python() then
      return pending("needs Python with imagecodecs, tifffile and Pillow")
    end

    it("saves what they read back", function()
      save_every_kind(expect)
      local large = gi.noise(700, 500, { type = "u16", channels = 3 })
      for _, compression in ipairs { "deflate", "lzw", "packbits" } do
        large:save(path(compression .. ".tif"), { compression = compression })
        expect(path(compression .. ".tif"), large)
      end
      for _, channels in ipairs { 1, 3 } do
        gi.noise(531, 563, { channels = channels }):save(path(channels .. ".jpg"))
        expect_as_loaded(path(channels .. ".jpg"))
      end
      compare(160)
    end)

    it("loads what they save", function()
      for file in files.shell(helper .. " write " .. path()):gmatch("[^\n]+") do
        expect_as_loaded(file)
      end
      compare(130)
    end)

    local data = os.getenv("GPUIMG_TEST_DATA")
    if not data then
      return pending("needs GPUIMG_TEST_DATA")
    end

    it("loads the public test files as they do", function()
      for _, file in ipairs(gi.glob(data .. "/**/[!x]*.{png,jpg,tif,pfm}")) do
        expect_as_loaded(file)
      end
      compare(249)
    end)
  end)
end)
