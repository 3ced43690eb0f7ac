local files = require "spec.support.files"
local gi = require "gpuimg"

local pack = files.pack

describe("files", function()
  local path = files.scratch(before_each, after_each)
  local function listing(folder)
    return (files.shell("ls -A " .. path(folder)))
  end

  describe("gi.load", function()
    it("tells the format by content", function()
      assert.same({ { 7 } }, gi.load(path("really.png", "P5 1 1 255\n\7")):to_table())
    end)

    it("names the file and the cause, at the user's line", function()
      files.shell("mkfifo " .. path "pipe")
      for file, cause in pairs {
        [path "missing.png"] = "No such file",
        [path()] = "it is a folder",
        [path "pipe"] = "it is a pipe",
        [path("empty.png", "")] = "the file is empty",
        [path("text.png", "\239hello")] = '"\\xEFhello", is that of no known format',
      } do
        local _, message = pcall(function()
          gi.load(file)
        end)
        assert.matches("^[^:]*files_spec.lua:%d+: .*load", message)
        assert.matches(file .. ": ", message, 1, true)
        assert.matches(cause, message)
      end
      assert.error_matches(function()
        gi.load(path("a", "P5 1 1 255\n\7") .. "\0b")
      end, "zero byte")
      assert.error_matches(function()
        gi.load(path "a", { page = 1 })
      end, "no page 1")
    end)

    it("refuses a header that promises more than the memory limit", function()
      gi.new(8, 8):save(path "a.jpg")
      for _, content in ipairs {
        files.png { width = 60000, height = 60000, rows = "" },
        (files.read(path "a.jpg"):gsub("\xFF\xC0(...)....", "\xFF\xC0%1" .. pack(">", 2, 60000, 60000))),
        files.tiff("<", { [256] = 60000, [257] = 60000, [258] = 8, [259] = 5 }, { "x" }),
        "P5 60000 60000 255\n",
        "Pf 60000 60000 -1\n",
        files.npy("|u1", "(60000, 60000)", ""),
      } do
        local output = files.run(("gi.load %q"):format(path("huge", content)), "--memory-limit 64M")
        assert.matches("huge: the image is 60000x60000x1 .* the memory limit is 64 MiB", output)
      end
    end)

    it("prints nothing for unknown tags", function()
      local tiff = files.tiff("<", { [256] = 1, [257] = 1, [258] = 8, [274] = 0, [50000] = 1 }, { "x" })
      assert.same({ "", 0 }, { files.run(("gi.load %q"):format(path("a.tif", tiff))) })
    end)
  end)

  describe("img:save", function()
    local image = gi.from_table { { 1, 2 } }

    it("goes by the extension in any case, and makes folders", function()
      image:save(path "a/b.c/d.PnG")
      assert.matches("^.PNG", files.read(path "a/b.c/d.PnG"))
      assert.equal("d.PnG\n", listing "a/b.c")
    end)

    it("keeps every row of an image that crosses to the device in several parts", function()
      local width, height, rows = 3001, 6000, {}
      for y = 1, height do
        rows[y] = pack(">", 2, y) .. string.char(y % 251):rep(width - 2)
      end
      local content = ("P5\n%d %d\n255\n"):format(width, height) .. table.concat(rows)
      local large = gi.load(path("a.pgm", content))
      large:save(path "b.pgm")
      assert.equal(height % 251, large:get(width - 1, height - 1))
      assert.is_true(content == files.read(path "b.pgm"))
    end)

    it("names the way out, and writes nothing", function()
      local floats = gi.new(1, 1, { type = "f32" })
      for _, case in ipairs {
        { floats, "a.png", "rescale" },
        { gi.new(1, 1, { type = "u16" }), "a.jpg", "cast" },
        { gi.new(1, 1, { channels = 4 }), "a.jpg", "extract" },
        { gi.new(1, 1, { channels = 5 }), "a.png", "%.tif" },
        { gi.new(70000, 1), "a.jpg", "65500" },
        { image, "a.pbm", "threshold" },
        { image, "a.ppm", "3 channels" },
        { image, "a.pfm", 'cast%("f32"%)' },
        { image, "a.bmp", "must end in" },
        { image, "a", "must end in" },
        { image, "a.png", "quality is for JPEG", { quality = 5 } },
        { image, "a.jpg", "quality", { quality = 101 } },
        { image, "a.png", "0 to 9", { compression = "lzw" } },
        { image, "a.tif", "compression", { compression = 10 } },
        { image, "a.npy", "no choice", { compression = 1 } },
      } do
        assert.error_matches(function()
          case[1]:save(path("new/" .. case[2]), case[4])
        end, case[3])
      end
      assert.equal("", listing())
    end)

    it("replaces its input through a link, and keeps the permissions", function()
      image:save(path "a.png")
      files.shell(("cd %s && chmod 640 a.png && ln -s a.png link.png"):format(path()))
      gi.load(path "link.png"):bnot():save(path "link.png")
      assert.same({ { 254, 253 } }, gi.load(path "a.png"):to_table())
      assert.equal("640\n", (files.shell("stat -c %a " .. path "a.png")))
    end)

    it("leaves the old file when the disk fills", function()
      for _, name in ipairs { "a.png", "a.jpg", "a.tif", "a.pgm", "a.npy" } do
        local script = ("gi.noise(1000, 1000):save %q"):format(path(name, "old"))
        local output, status = files.run(script, "--device cpu", "trap '' XFSZ; ulimit -f 100;")
        assert.matches(name .. ": File too large", output)
        assert.same({ 1, "old", name .. "\n" }, { status, files.read(path(name)), listing() })
        os.remove(path(name))
      end
    end)

    it("leaves the old file when the process is killed", function()
      local script = ("gi.noise(1000, 1000):save %q"):format(path("a.png", "old"))
      local _, status = files.run(script, "--device cpu --threads 1; exit $?", "ulimit -c 0; ulimit -f 100;")
      assert.is_true(status > 128)
      assert.same({ path "a.png" }, gi.glob(path "*"))
      assert.equal("old", files.read(path "a.png"))
    end)

    it("passes a resolution from format to format", function()
      local source = path(
        "source",
        files.png {
          width = 2,
          rows = "\0ab",
          before = files.chunk("pHYs", pack(">", 4, 11811, 5906) .. "\1"),
        }
      )
      for _, name in ipairs { "a.tif", "a.jpg", "a.png" } do
        image:save(path(name), { metadata_from = source })
        source = path(name)
      end
      assert.truthy(files.read(path "a.jpg"):find("\1" .. pack(">", 2, 300, 150), 1, true))
      assert.truthy(files.read(path "a.png"):find("pHYs" .. pack(">", 4, 11811, 5906) .. "\1", 1, true))
      assert.error_matches(function()
        gi.new(3, 3):save(path "b.png", { metadata_from = source })
      end, "is 2x1")
      assert.error_matches(function()
        image:save(path "b.npy", { metadata_from = source })
      end, "resolution")
    end)

    local data = os.getenv("GPUIMG_TEST_DATA")
    if not data or not files.has_python() then
      return pending("needs GPUIMG_TEST_DATA and Python's tifffile")
    end

    it("passes on a GeoTIFF position", function()
      local function position(file)
        local script = "import sys, tifffile; print(tifffile.TiffFile(sys.argv[1]).geotiff_metadata)"
        return (files.shell(("python3 -c %s %s"):format(files.quote(script), files.quote(file))))
      end
      local source = data .. "/images/landsat8_c1_bqa.tif"
      local clouds = gi.load(source):bits(4)
      clouds:save(path "a.tif", { metadata_from = source })
      clouds:save(path "a.tif", { metadata_from = path "a.tif" })
      assert.matches("ModelTiepoint", position(source))
      assert.equal(position(source), position(path "a.tif"))
      assert.error_matches(function()
        clouds:save(path "a.png", { metadata_from = source })
      end, "save as %.tif")
    end)
  end)

  describe("gi.save_csv", function()
    local function csv(records, options)
      gi.save_csv(path "new/a.csv", records, options)
      return files.read(path "new/a.csv")
    end

    it("orders the columns as regions does, then alphabetically", function()
      assert.equal(
        "label,area,x,a,b\n1,2,3,,true\n,,,4,\n",
        csv { { b = true, x = 3, area = 2, label = 1 }, { a = 4 } }
      )
      assert.equal("b,a\n,1\n", csv({ { a = 1, c = 2 } }, { columns = { "b", "a" } }))
      assert.equal("a\n", csv({}, { columns = { "a" } }))
    end)

    it("writes numbers that read back exactly, and NaN as nothing", function()
      assert.equal(
        'a\n0.1\n0.30000000000000004\n9007199254740991\n-2\n""\n',
        csv { { a = 0.1 }, { a = 0.1 + 0.2 }, { a = 2 ^ 53 - 1 }, { a = -2 }, { a = 0 / 0 } }
      )
      assert.equal("mean_0,mean_1\n1,2\n3,\n", csv { { mean = { 1, 2 } }, { mean = 3 } })
    end)

    it("keeps text as text", function()
      for text, field in pairs {
        ['a,"b"'] = '"a,""b"""',
        ["a\nb"] = '"a\nb"',
        ["=1+1"] = "'=1+1",
        ["@x"] = "'@x",
        ["-1+2"] = "'-1+2",
        [" +a"] = "' +a",
        ["a;=1"] = '"a;=1"',
        ["-1.5"] = "-1.5",
        ["é"] = "é",
      } do
        assert.equal(field .. "\n" .. field .. "\n", csv { { [text] = text } })
      end
    end)

    it("refuses what is no table of values", function()
      assert.error_matches(function()
        csv { { a = print } }
      end, '"a" of record 1')
      assert.error_matches(function()
        csv { { 1, 2 } }
      end, "names for keys")
      assert.error_matches(function()
        csv { 5 }
      end, "records")
      assert.error_matches(function()
        csv { area = 5 }
      end, "records")
    end)

    it("can print", function()
      local script = 'print "first" gi.save_csv("/dev/stdout", {{a = 1}}) print "last"'
      files.run(script, ">" .. path "log")
      assert.equal("first\na\n1\nlast\n", files.read(path "log"))
    end)
  end)

  describe("gi.glob", function()
    local function make(...)
      local paths = {}
      for i, name in ipairs { ... } do
        paths[i] = path(name)
        gi.save_csv(paths[i], {})
      end
      return paths
    end

    it("sorts naturally, and lists a file once", function()
      local paths =
        make("01.png", "1.png", "2.png", "09.png", "10.png", "99999999999999999999.png", "a2b.jpg", "a10.png")
      make(".hidden.png", "other.txt")
      assert.same(paths, gi.glob(path "{*.png,a*,*.jpg}"))
      assert.same({}, gi.glob(path "none/*"))
    end)

    it("descends with **, and takes a name with brackets", function()
      local paths = make("[x]/2/b.png", "[x]/10/b.png", "a.png")
      files.shell("ln -s . " .. path "loop")
      assert.same(paths, gi.glob(path "**/*.png"))
      assert.same({ paths[1] }, gi.glob(paths[1]))
    end)
  end)
end)
