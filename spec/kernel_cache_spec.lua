-- Without a GPU these compile for one all the same, each in a process with a cache of its own.
local files = require "spec.support.files"
local gi = require "gpuimg"

local scratch = files.scratch(before_each, after_each)

local ON_GPU = gi.device() == "cuda"
local ONE_KERNEL = "assert(gi.from_table{{1, 2}}:bnot():get(1, 0) == 253)"

local function variables(cache, architecture)
  return ("GPUIMG_CACHE=%s GPUIMG_COMPILE_FOR=%s"):format(files.quote(cache), architecture or ON_GPU and "" or 90)
end

local function compiles(code, cache, architecture)
  local output = files.run(code .. " print(gi.stats().compiles)", "", variables(cache or scratch "a/b", architecture))
  return tonumber(output) or error(output)
end

local function entries()
  return gi.glob(scratch "a/b/*")
end

describe("the kernel cache", function()
  if select(2, files.run("gi.device()", "", "GPUIMG_COMPILE_FOR=90")) ~= 0 then
    pending("needs NVRTC")
    return
  end

  it("compiles nothing for a new scalar, size or offset", function()
    local code = [[
      local function work(width, height, level, offset)
        local a, b = gi.noise(width, height, {channels = 3, seed = level}), gi.noise(width + 9, height, {channels = 3})
        local mask = a:extract(1):gt(level):open(5):close(15)
        gi.where(mask, a * (level / 7), b:crop(offset, 0, width, height):bxor{1, 2, offset}):cast("u8"):eval()
      end]]
    assert.is_true(compiles(code .. " work(100, 50, 128, 1)") > 0)
    assert.equal(0, compiles(code .. " work(37, 211, 10, 2) work(640, 3, 300, 7) work(5, 4, -5, 9)"))
  end)

  it("serves later runs, and keeps architectures apart", function()
    assert.equal(1, compiles(ONE_KERNEL, nil, 80))
    assert.equal(0, compiles(ONE_KERNEL, nil, 80))
    assert.equal(1, compiles(ONE_KERNEL, nil, 75))
    assert.equal(2, #entries())
  end)

  it("takes a damaged entry for a miss, and mends it", function()
    compiles(ONE_KERNEL)
    local path = entries()[1]
    local whole = files.read(path)
    local flipped = whole:sub(1, 999) .. string.char((whole:byte(1000) + 1) % 256) .. whole:sub(1001)
    for _, damaged in ipairs { "", whole:sub(1, -100), flipped } do
      files.write(path, damaged)
      assert.equal(1, compiles(ONE_KERNEL))
    end
    assert.equal(0, compiles(ONE_KERNEL))
  end)

  it("drops its least recently used entries to stay bounded, and no other files", function()
    compiles(ONE_KERNEL)
    local path = entries()[1]
    os.remove(path)
    local set = path:match("^.*/%x%x")
    local function old_file(name, day)
      files.shell(("touch -d @%d %s"):format(day * 86400, files.quote(set .. name)))
      return set .. name
    end
    local kept = { [path] = true, [old_file("-notes.txt", 0)] = true }
    old_file("00000000000000.cubin.draft1", 1)
    for day = 2, 40 do
      kept[old_file(("%014x.cubin"):format(day * 7 % 41), day)] = day > 9 or nil
    end
    assert.equal(1, compiles(ONE_KERNEL))
    assert.same(kept, require("pl.tablex").makeset(entries()))
  end)

  it("is done without where it cannot be written", function()
    assert.equal(1, compiles(ONE_KERNEL .. ONE_KERNEL, scratch("a file", "") .. "/cache"))
  end)

  it("is filled by several processes at once", function()
    local one = variables(scratch "a/b") .. " " .. files.command(ONE_KERNEL)
    assert.same({ "", 0 }, { files.shell((one .. " & "):rep(3) .. "wait") })
    assert.equal(1, #entries())
    assert.equal(0, compiles(ONE_KERNEL))
  end)
end)
