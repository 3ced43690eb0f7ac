local files = require "spec.support.files"

local scratch = files.scratch(before_each, after_each)

-- What the program prints, then its exit status, as a list. It runs in the scratch folder.
local function gpuimg(words, variables)
  local plain_cpu = "env -u GPUIMG_COMPILE_FOR GPUIMG_DEVICE=cpu"
  local line = "cd %s && </dev/null %s %s %s %s"
  return { files.shell(line:format(files.quote(scratch()), plain_cpu, variables or "", files.program(), words)) }
end

local function check(status, pattern, result)
  assert.matches(pattern, result[1])
  assert.equal(status, result[2])
end

describe("the command line", function()
  it("runs a script from any folder, with its arguments untouched", function()
    scratch("my script.lua", '#!/usr/bin/env gpuimg\nprint(arg[0], #arg, require "gpuimg".new(3, 1).width, ...)')
    assert.same({ "my script.lua\t2\t3\t--help\ta b\n", 0 }, gpuimg("--threads 1 'my script.lua' --help 'a b'"))
  end)

  it("runs -e in order before the script, and standard input for -", function()
    scratch("input", "print(n, ...)")
    assert.same({ "6\tx\n", 0 }, gpuimg("-e 'n = gi.new(3, 1).width' -e 'n = 2 * n' - x <input"))
  end)

  it("starts the REPL without a script, or after one with -i", function()
    scratch("input", "gi.new(2, 1, {fill = n or 1}):get(0, 0)")
    assert.same({ "1\n", 0 }, gpuimg("<input"))
    assert.same({ "7\n", 0 }, gpuimg("-i -e 'n = 7' <input"))
  end)

  it("describes itself", function()
    check(0, "^gpuimg %d+%.%d+%.%d+\n$", gpuimg("--version"))
    check(0, "^Usage: gpuimg .*%-%-memory%-limit", gpuimg("--help"))
    check(
      0,
      "device: +cpu %(3 threads%)\nmemory: +512 MiB.*PNG.*cache:",
      gpuimg("--threads=3 --memory-limit .5G --info")
    )
  end)

  it("takes settings from the environment, and options over them", function()
    local variables = "GPUIMG_THREADS=5 GPUIMG_MEMORY_LIMIT=64M"
    check(0, "%(5 threads%)\nmemory: +64 MiB", gpuimg("--info", variables))
    check(0, "%(2 threads%)\nmemory: +64 MiB", gpuimg("--threads 2 --info", variables))
  end)

  it("exits with 1 for a script's error, and shows the user's lines alone", function()
    scratch("bad.lua", 'local function f(img)\n  img:extract(3)\nend\nprint "before"\nf(require "gpuimg".new(1, 1))')
    local result = gpuimg("bad.lua")
    check(1, "^before\ngpuimg: bad%.lua:2: extract: there is no channel 3.*bad%.lua:5: in main chunk\n$", result)
    assert.not_matches("%[gpuimg", result[1])
    check(1, "^gpuimg: %(command line%):1: unexpected symbol", gpuimg("-e 'x = = 1'"))
    check(1, "cannot open absent%.lua", gpuimg("absent.lua"))
    check(1, "use lt, le, gt or ge", gpuimg("-e 'print(gi.new(1, 1) > 128)'"))
  end)

  it("exits with the status that the script chooses", function()
    assert.same({ "out", 7 }, gpuimg([[-e 'io.write "out" gi.noise(9, 9):eval() os.exit(7)']]))
  end)

  it("exits with 2 for wrong usage, before it runs anything", function()
    for words, message in pairs {
      ["--colour"] = "unknown option %-%-colour",
      ["--threads"] = "%-%-threads needs a value",
      ["--threads 0"] = 'threads must be a whole number from 1 to 1024, got "0"',
      ["--device gpu"] = 'device must be auto, cpu, cuda or cuda:N, got "gpu"',
      ["--memory-limit lots"] = "a size such as 512M or 2G",
    } do
      check(2, "^gpuimg: [^\n]*" .. message, gpuimg("-e 'print(1)' " .. words))
    end
    check(2, "^gpuimg: GPUIMG_FUSE must be 0 or 1", gpuimg("-e 'print(1)'", "GPUIMG_FUSE=no"))
  end)

  it("falls back to the CPU under auto, and never under cuda", function()
    local code = " -e 'print(gi.new(1, 1):bnot():get(0, 0), (gi.device()))'"
    check(1, "cannot use CUDA: ", gpuimg("--device cuda:1000" .. code))
    check(0, "^255\tcpu\n$", gpuimg("--device auto" .. code, "CUDA_VISIBLE_DEVICES="))
  end)

  it("passes on busted's verdict", function()
    scratch("good_spec.lua", 'it("works", function() assert.equal(2, require "gpuimg".new(2, 1).width) end)')
    scratch("bad_spec.lua", 'it("fails", function() assert.equal(1, 2) end)')
    check(0, "1 success / 0 failures", gpuimg("--busted --output=plainTerminal good_spec.lua"))
    check(1, "0 successes / 1 failure", gpuimg("--busted --output=plainTerminal bad_spec.lua"))
  end)
end)
