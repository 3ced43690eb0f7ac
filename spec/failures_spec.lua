-- What the machine can do to a script: refuse memory, and lose its GPU. Both are staged with small C libraries.
local files = require "spec.support.files"

local scratch = files.scratch(before_each, after_each)

local function succeeds(command)
  return select(2, files.shell(command)) == 0
end

-- A sanitizer brings an allocator of its own.
local CAN_STAGE = succeeds "command -v cc" and not files.is_sanitized()

local function compile(output, arguments)
  local command = ("cc -shared -fPIC -O1 -o %s %s"):format(files.quote(scratch(output)), arguments)
  assert.same({ "", 0 }, { files.shell(command) })
end

describe("a refused allocation", function()
  if not CAN_STAGE then
    pending("needs a C compiler, and a build without sanitizers")
    return
  end

  for _, work in ipairs { "ops", "files" } do
    it("in " .. work .. " is an error or does no harm, and leaks nothing", function()
      compile("malloc.so", "spec/support/failing_malloc.c")
      local options = "--memory-limit 64M --threads 1"
      assert.same({ "", 0 }, { files.run_support(scratch(), "LD_PRELOAD=./malloc.so", options, "starve.lua", work) })
    end)
  end
end)

describe("a GPU that breaks", function()
  local include = (os.getenv "CUDA_HOME" or "/usr/local/cuda") .. "/include"
  if
    not (
      CAN_STAGE
      and io.open(include .. "/cuda.h")
      and succeeds("GPUIMG_COMPILE_FOR=90 " .. files.command "gi.device()")
    )
  then
    pending("needs a C compiler and the CUDA Toolkit")
    return
  end

  before_each(function()
    local source = "-D_GNU_SOURCE -I. -Iruntime -I" .. files.quote(include) .. " spec/support/failing_driver.c "
    compile("plain.o", "-c -DPLAIN_FUNCTIONS " .. source)
    compile("libcuda.so.1", source .. files.quote(scratch "plain.o"))
  end)

  -- Breaks the GPU at each of the script's driver calls in turn, and calls `check` after each failure.
  local function break_everywhere(code, check)
    local prefix = "cd %s && LD_LIBRARY_PATH=.:$LD_LIBRARY_PATH GPUIMG_CACHE=cache GPUIMG_COMPILE_FOR= BREAK_AT=%d"
    for nth = 1, math.huge do
      scratch("out.pgm", "old")
      local output, status = files.run(code, "--device cuda", prefix:format(files.quote(scratch()), nth))
      if not output:find("The GPU is broken") then
        return assert(status == 0 and nth > 10, output)
      end
      assert(status == 1 and output:find("CUDA error 700"), ("call %d, status %d: %s"):format(nth, status, output))
      check(output)
    end
  end

  it("fails the script, though its work was still queued at exit", function()
    for _, ending in ipairs { "", "os.exit(0)" } do
      break_everywhere("gi.noise(9, 9):eval() " .. ending, function() end)
    end
  end)

  it("fails the script from a long row of launches, which another thread makes", function()
    local code = "local img = gi.noise(9, 9):eval() for _ = 1, 40 do img:bnot():eval():free() end"
    break_everywhere(code, function() end)
  end)

  it("leaves the old file in place, alone and in a batch", function()
    scratch("in.pgm", "P5 1 1 255 x")
    local work = "local function work(img) img:bnot():save 'out.pgm' print 'saved' end "
    for _, code in ipairs { "work(gi.load 'in.pgm')", "work(gi.new(4096, 4097))", "gi.batch('in.pgm', work)" } do
      break_everywhere(work .. code, function(output)
        assert.equal(not output:find("saved"), files.read(scratch "out.pgm") == "old")
      end)
    end
  end)
end)
