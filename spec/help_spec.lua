local define = require "gpuimg.define"
local files = require "spec.support.files"
local gi = require "gpuimg"

local scratch = files.scratch(before_each, after_each)

local function public_functions(group, prefix, found)
  for name, member in pairs(group) do
    if type(member) == "table" then
      public_functions(member, prefix .. name .. ".", found)
    else
      found[prefix .. name] = member
    end
  end
  return found
end

describe("gi.help", function()
  it("has a text and an example for every public function, and lists them all", function()
    local overview, described = gi.help(), {}
    for _, op in ipairs(define.ops) do
      assert(not described[op.name], op.name .. " is defined twice")
      described[op.name] = op.help:find("%a") and op.example:find("%a")
    end
    for name, member in pairs(public_functions(gi, "", {})) do
      assert(described[name], name .. " has no help")
      assert.matches(" " .. name .. "%s", overview)
      assert.matches(name .. "(", gi.help(member), 1, true)
    end
  end)

  it("gives arguments, defaults and an example", function()
    local text = gi.help("erode")
    assert.matches("^img:erode%(element, {iterations = 1, border = ...}%)\n", text)
    assert.matches("\n  iterations +a whole number[^\n]*; default 1\n", text)
    assert.matches("\nExample:\n  .*:erode%(", text)
  end)

  it("takes a name as it is called, a family or a group", function()
    assert.equal(gi.help("erode"), gi.help("img:erode"))
    assert.equal(gi.help("se.disk"), gi.help("gi.se.disk"))
    assert.equal(gi.help("se.disk"), gi.help("disk"))
    assert.matches("\nimg:dilate%(", gi.help("Morphology"))
    assert.matches("\ngi.se.disk%(", gi.help("se"))
  end)

  it("suggests the nearest name", function()
    assert.error_matches(function()
      gi.help("erdoe")
    end, '^help: there is no op or family "erdoe"; did you mean "erode"')
  end)
end)

describe("the man page", function()
  it("has every option and variable of --help", function()
    local page, count = files.read("docs/gpuimg.1"):gsub("\\%-", "-"), 0
    for word in files.shell(files.program() .. " --help"):gmatch("[%w_-]+") do
      if word:find("^%-%-?%a") or word:find("^GPUIMG_") then
        assert(page:find(word, 1, true), word .. " is missing")
        count = count + 1
      end
    end
    assert.is_true(count > 10)
  end)
end)

describe("the editor definitions", function()
  if select(2, files.shell("command -v lua-language-server")) ~= 0 then
    pending("need lua-language-server")
    return
  end

  it("accept every example, and refuse wrong calls", function()
    local code = { 'local gi = require "gpuimg"' }
    for _, op in ipairs(define.ops) do
      code[#code + 1] = "do " .. op.example .. "\nend"
    end
    scratch("examples.lua", table.concat(code, "\n"))
    scratch("wrong.lua", code[1] .. '\ngi.new(2, 2):erdoe(3)\ngi.new(2, 2):cast("u9")\ngi.new(2, 2):crop(1)')
    scratch(".luarc.json", '{"runtime.version": "LuaJIT"}')
    scratch("definitions.lua", (files.shell(files.program() .. " scripts/generate/definitions.lua")))
    local check = "cd %s && lua-language-server --check=. --checklevel=Warning --check_format=pretty --logpath=log"
    local output, places = files.shell(check:format(files.quote(scratch()))), {}
    for place in output:gsub("\27%[%d+m", ""):gmatch("%a+%.lua:%d+") do
      places[place] = true -- The server sometimes reports a file twice.
    end
    assert.same({ ["wrong.lua:2"] = true, ["wrong.lua:3"] = true, ["wrong.lua:4"] = true }, places, output)
  end)
end)
