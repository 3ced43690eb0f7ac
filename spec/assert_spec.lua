require "gpuimg.assert"
local files = require "spec.support.files"
local gi = require "gpuimg"

local scratch = files.scratch(before_each, after_each)

local function floats(row)
  return gi.from_table({ row }, { type = "f32" })
end

-- Runs a user's suite in its own folder. Returns the output and the exit status.
local function suite(body, prefix, runner)
  files.shell("mkdir -p " .. files.quote(scratch("spec")))
  scratch(
    "spec/my_spec.lua",
    'require "gpuimg.assert" local gi = require "gpuimg"\nit("is", function() ' .. body .. " end)"
  )
  local command = "cd %s && env -u GPUIMG_UPDATE_GOLDEN -u GPUIMG_DIFFS %s %s"
  return files.shell(command:format(files.quote(scratch()), prefix or "", runner or files.program() .. " --busted"))
end

describe("assert.same_image", function()
  it("takes NaN and infinity as equal to themselves alone, whatever the tolerance", function()
    local special = floats { 0 / 0, 1 / 0, -1 / 0, 1 }
    assert.same_image(special, floats { 0 / 0, 1 / 0, -1 / 0, 1 })
    assert.same_image(special, floats { 0 / 0, 1 / 0, -1 / 0, 1.5 }, { tolerance = 0.5 })
    assert.is_not.same_image(special, floats { 0 / 0, 1 / 0, -1 / 0, 1.5 }, { tolerance = 0.49 })
    assert.is_not.same_image(special, floats { 0, 1 / 0, -1 / 0, 1 }, { tolerance = 1e30 })
    assert.is_not.same_image(special, floats { 0 / 0, 1 / 0, 1 / 0, 1 }, { tolerance = 1e30 })
  end)

  it("says what is wrong with shapes and arguments", function()
    local img = gi.new(2, 1)
    for message, arguments in pairs {
      ["Expected image 2x1, 1 channel, u8; got image 2x1, 1 channel, f32"] = { img, img + 0 },
      ["argument 'actual' must be an image, got 5"] = { img, 5 },
      ["the options must be {tolerance"] = { img, img, { tolerence = 1 } },
      ["options must be {tolerance = a number from 0}"] = { img, img, 1 },
    } do
      assert.error_matches(function()
        assert.same_image(unpack(arguments))
      end, message)
    end
    assert.error_matches(function()
      assert.is_not.same_image(img, img)
    end, "Expected the images to differ")
  end)

  it("counts the differences, names the first and draws them", function()
    local output, status = suite [[
      local expected = gi.new(4, 3, {fill = {100, 100, 100}})
      assert.same_image(expected, expected:paste(gi.new(2, 1, {fill = {100, 7, 8}}), 1, 2))]]
    assert.equal(1, status)
    assert.matches(
      "my_spec.lua:3: 4 of 36 samples differ. The first is at x=1, y=2, channel 1: expected 100, got 7.\n"
        .. "They are red in out/diffs/my_spec-3.png",
      output,
      1,
      true
    )
    local drawn = gi.new(4, 3, { fill = { 50, 50, 50 } }):paste(gi.new(2, 1, { fill = { 255, 0, 0 } }), 1, 2)
    assert.same(drawn:to_table(), gi.load(scratch("out/diffs/my_spec-3.png")):to_table())
  end)
end)

describe("assert.matches_golden", function()
  local function golden(threshold, prefix)
    return suite(('assert.matches_golden("golden/a.png", gi.from_table{{1, 2, 3}}:gt(%d))'):format(threshold), prefix)
  end

  it("fails without the file, writes it when told to, and compares with what would reload", function()
    local output, status = golden(1)
    assert.matches("golden/a.png: No such file.*GPUIMG_UPDATE_GOLDEN=1 writes it", output)
    assert.equal(1, status)
    assert.equal(0, select(2, golden(1, "GPUIMG_UPDATE_GOLDEN=1")))
    assert.equal(0, select(2, golden(1)))
    assert.matches("1 of 3 samples differ. The first is at x=1, y=0, channel 0: expected 255, got 0", (golden(2)))
    assert.same({ { 0, 255, 255 } }, gi.load(scratch("golden/a.png")):to_table())
  end)

  it("takes a lossy file, and names one that cannot hold the image", function()
    local img = gi.noise(16, 16)
    img:save(scratch("a.jpg"))
    assert.matches_golden(scratch("a.jpg"), img)
    assert.error_matches(function()
      assert.matches_golden("b.png", img + 0)
    end, "^matches_golden: b.png: PNG cannot hold f32")
  end)
end)

describe("stock busted", function()
  if select(2, files.shell("command -v busted && command -v luajit")) ~= 0 or files.is_sanitized() then
    pending("needs busted, luajit and a build without sanitizers")
    return
  end

  it("runs a suite of several files through the Lua module", function()
    local cpath = ('LUA_CPATH="$(dirname %s)/?.so;;"'):format(files.program())
    files.shell("mkdir " .. files.quote(scratch("spec")))
    scratch(
      "spec/a_spec.lua",
      'local gi = require "gpuimg" require "gpuimg.assert"\n'
        .. 'it("is", function() assert.same_image(gi.noise(512, 512), gi.noise(512, 512):bnot():bnot()) end)'
    )
    local output, status = suite("assert.same_image(gi.new(1, 1), gi.new(1, 1))", cpath, "busted --lua=luajit")
    assert.matches("2 successes / 0 failures / 0 errors", output)
    assert.equal(0, status)
    os.remove(scratch("spec/a_spec.lua"))
    output, status = suite("assert.same_image(gi.new(1, 1), gi.new(1, 1):bnot())", cpath, "busted --lua=luajit")
    assert.matches("1 of 1 samples differ", output)
    assert.equal(1, status)
  end)
end)
