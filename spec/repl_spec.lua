local files = require "spec.support.files"
local gi = require "gpuimg"
local open_terminal = require "spec.support.terminal"

local scratch = files.scratch(before_each, after_each)

describe("the REPL on a pipe", function()
  local function piped(...)
    return files.shell(files.program() .. " <" .. files.quote(scratch("input", table.concat({ ... }, "\n"))))
  end

  it("prints values without prompts, and keeps the last in _", function()
    local output, status = piped("1 + 1", "", "_ * 4, nil", "x = 3", "_", "gi.new(4, 2)", "print(1)", "tostring(5);")
    assert.same({ "2\n8\tnil\n8\nimage 4x2, 1 channel, u8\n1\n", 0 }, { output, status })
  end)

  it("takes a script's file, with a byte order mark, a shebang and Windows line ends", function()
    assert.same({ "3\n", 0 }, { piped("\239\187\191#!/usr/bin/env gpuimg\r", "#'abc'\r") })
  end)

  it("reads on while an entry is unfinished", function()
    assert.equal("1\n2\n3\na\nb\n", (piped("for i = 1, 2 do", "print(i)", "end", "1 +", "2 -- sum", "[[a", "b]]")))
  end)

  it("keeps locals as a file would", function()
    local output = piped(
      "local n, nothing = 0; local function add() n = n + 1 end",
      "add() add()",
      "n = n * 10",
      "add() return n, _G.n, _G.add",
      "nothing = 7",
      "nothing, _G.nothing",
      "local n = 'new'",
      "add() do local hidden = 1 end",
      "n, hidden",
      "local _, second = 1, 2",
      "_, second"
    )
    assert.equal("21\tnil\tnil\n7\tnil\nnew\tnil\nnew\t2\n", output)
  end)

  it("keeps more locals than one Lua function can have", function()
    local lines = {}
    for i = 1, 300 do
      lines[i] = ("local v%d = %d"):format(i, i)
    end
    assert.equal("301\n", (piped(table.concat(lines, "\n"), "v1 + v300")))
  end)

  it("prints what is in tables", function()
    local output = piped("{1, {2, 'a'}, x = true, [9] = gi.crop}", "t = {} t.t = t", "t")
    assert.equal('{1, {2, "a"}, [9] = function gi.crop, x = true}\n{t = {t = {t = {...}}}}\n', output)
    assert.matches("0, ... 960 more}\n$", (piped("gi.new(1000, 1):to_table()[1]")))
  end)

  it("goes on after an error, and ends with status 1", function()
    local output, status = piped("error('one')", "x = 'open", "gi.new(2, 2):crop()", "error({})", "5", "if x then")
    assert.matches("^stdin:1: one\nstdin:1: unfinished string.-\nstdin:1: crop: argument 'x'.-\ntable: .*\n5\n", output)
    assert.matches("'end' expected", output)
    assert.equal(1, status)
  end)

  it("prints help", function()
    assert.equal(gi.help() .. "\n" .. gi.help("crop") .. "\n", (piped("help()", "help(gi.crop)")))
  end)
end)

describe("the REPL in a terminal", function()
  if select(2, files.shell("command -v tmux")) ~= 0 then
    pending("needs tmux")
    return
  end

  local terminals
  local function start(options)
    local terminal = open_terminal(scratch(), options)
    table.insert(terminals, terminal)
    terminal:expect("leaves.\n>")
    return terminal
  end
  before_each(function()
    terminals = {}
  end)
  after_each(function()
    for _, terminal in ipairs(terminals) do
      terminal:close()
    end
  end)

  it("edits the line", function()
    local terminal = start()
    terminal:type("x2 + 49")
    terminal:press("BSpace", "Left", "3", "Home", "DC", "1", "End", "0", "Enter")
    terminal:expect("> 12 + 340\n352\n>")
    terminal:enter("#'größe'", "7")
    terminal:press("C-d")
    terminal:expect("status 0")
  end)

  it("completes globals, locals, fields, methods and topics", function()
    local terminal = start()
    terminal:enter("local picture, box = gi.new(7, 2), {inner = {depth = 5}}")
    terminal:enter("pict\t.wi\t", "> picture.width\n7")
    terminal:enter("tonum\tbox.in\t.d\t)", "> tonumber(box.inner.depth)\n5")
    terminal:enter("picture:bno\t):popc\t):get(0, 0)", "> picture:bnot():popcount():get(0, 0)\n8")
    terminal:type("gi.fro\t\t")
    terminal:expect("from_bytes  from_table\n> gi.from_")
    terminal:press("C-u")
    terminal:type('help("popc\t')
    terminal:expect('> help("popcount"')
  end)

  it("completes file names", function()
    gi.new(3, 5):save(scratch("my scans [1]/it's é.png"))
    local terminal = start()
    terminal:enter("gi.load('my\t\t)", "> gi.load('my scans [1]/it\\'s é.png')\nimage 3x5, 1 channel, u8")
  end)

  it("takes a tab at the start of a line for an indent", function()
    start():enter("do\r\tprint(1)\rend", ">>   print(1)\n>> end\n1")
  end)

  it("keeps whole entries in the history of later runs, also from two at once", function()
    local first, second = start(), start()
    first:type("40 +\r")
    first:expect(">>")
    first:enter("2", "42")
    second:enter("'second'", "second")
    first:enter("'third'", "third")
    local later = start()
    later:press("Up", "Up", "Enter")
    later:expect("> 'second'\nsecond\n>")
    later:press("C-r", "4", "0", "Enter")
    later:expect("42\n>")
  end)

  it("drops the entry at Ctrl-C", function()
    local terminal = start()
    terminal:type("for i = 1, 2 do\r")
    terminal:expect(">>")
    terminal:type("junk")
    terminal:expect(">> junk")
    terminal:press("C-c")
    terminal:expect("\n>")
    terminal:enter("1 + 2", "3")
  end)

  it("returns to the prompt with its images after Ctrl-C", function()
    local terminal = start()
    terminal:enter("local img = gi.noise(64, 64):eval() local bytes = img:to_bytes()")
    for _, loop in ipairs {
      "while true do end",
      "local n = 0 while true do n = n + 1 end",
      "while true do pcall(function() while true do end end) end",
      "coroutine.wrap(function() while true do end end)()",
      "while true do img:bnot():eval() end",
      "io.read()",
    } do
      terminal:press("C-l")
      terminal:expect(">")
      terminal:type("print('running') " .. loop .. "\r")
      terminal:expect("\nrunning")
      files.shell("sleep 0.1") -- For the loop to be compiled.
      terminal:press("C-c")
      terminal:expect("\n>")
      assert.matches("interrupted", terminal:screen())
      terminal:enter("img:to_bytes() == bytes", "true")
    end
  end)

  it("returns to the prompt when memory runs out", function()
    local terminal = start("--memory-limit 1M")
    terminal:enter("local img = gi.new(4, 4, {fill = 9}):eval()")
    terminal:enter("gi.noise(2000, 2000):eval()", "limit of 1 MiB")
    terminal:enter("img:get(3, 3)", "9")
  end)

  it("starts after a script that failed, with -i", function()
    scratch("script.lua", "left = 6 error('stop')")
    local terminal = start("-i script.lua")
    assert.matches("script.lua:1: stop", terminal:screen())
    terminal:enter("left", "6")
  end)
end)
