-- The manual stays true: its examples run, and the reference page is what the descriptors give.
local define = require "gpuimg.define"
local files = require "spec.support.files"
local gi = require "gpuimg"

local scratch = files.scratch(before_each, after_each)

local PRELUDE = "os.tmpname = function() return 'temporary' end"

-- In a folder that holds only scripts/, with gi as a global. Kernels have their own specs, so this is on the CPU.
local function run(code, hint)
  local script = scratch("example.lua", code)
  local words = "--device cpu "
    .. (code:find("\ndescribe%(") and "--busted %s" or "%s scripts/samples/coffee.png out.png")
  local output, status = files.shell(
    ('ln -s "$PWD/scripts" %s && cd %s && GPUIMG_COMPILE_FOR= GPUIMG_UPDATE_GOLDEN=1 %s'):format(
      files.quote(scratch("scripts")),
      files.quote(scratch()),
      files.command(PRELUDE, words:format(files.quote(script)))
    )
  )
  assert(status == 0, output .. hint)
end

-- A page's blocks of Lua, and its comments that start with "<!-- lua", as one script with the page's line numbers.
local function script_of(page)
  local lines, closing = {}, nil
  for line in (page .. "\n"):gmatch("(.-)\n") do
    local mark = line:match("^%s*(.-)%s*$")
    lines[#lines + 1] = closing and mark ~= closing and line or ""
    if mark == closing then
      closing = nil
    elseif not closing then
      closing = mark == "```lua" and "```" or mark == "<!-- lua" and "-->" or nil
    end
  end
  return table.concat(lines, "\n")
end

describe("the example of", function()
  for _, op in ipairs(define.ops) do
    it(op.name .. " runs", function()
      run(op.example, "An example has only gi, and the files in scripts/samples/.")
    end)
  end
end)

describe("the examples in", function()
  for _, path in ipairs(gi.glob("{README.md,docs/*.md}")) do
    local script = script_of(files.read(path))
    if path ~= "docs/reference.md" and script:find("%S") then
      it(path .. " run", function()
        run(script, "The line is the page's. Set up what it lacks in a comment between lines '<!-- lua' and '-->'.")
      end)
    end
  end
end)

describe("docs/reference.md", function()
  it("is current", function()
    local generated = files.shell(files.program() .. " scripts/generate/reference.lua")
    assert(generated == files.read("docs/reference.md"), "the page is stale: run `make reference`")
  end)
end)
