local files = require "spec.support.files"
local gi = require "gpuimg"
local preview = require "gpuimg.preview"

local scratch = files.scratch(before_each, after_each)

local function shown(code, environment)
  local output, status =
    files.run(code, "", "env -u TMUX -u TERM_PROGRAM -u LC_TERMINAL -u COLORTERM -u GPUIMG_SHOW " .. environment)
  assert(status == 0, output)
  return output
end

local function decoded(base64)
  files.shell(("base64 -d %s >%s"):format(files.quote(scratch("text", base64)), files.quote(scratch("picture"))))
  return gi.load(scratch("picture"))
end

describe("a preview", function()
  local function greys(row, type, range)
    return preview(gi.from_table({ row }, { type = type }), #row, 1, range):extract(0):to_table()[1]
  end

  it("keeps u8, and stretches masks and other types over their finite values", function()
    assert.same({ 3, 90 }, greys({ 3, 90 }, "u8"))
    assert.same({ 0, 255 }, greys({ 0, 1 }, "u8"))
    assert.same({ 0, 255 }, greys({ 0, 1 }, "bit"))
    assert.same({ 0, 0 }, greys({ 0, 0 }, "bit"))
    assert.same({ 0, 51, 255 }, greys({ 1000, 1100, 1500 }, "u16"))
    assert.same({ 0, 51, 255, 0, 255, 0 }, greys({ -1, 0, 4, 0 / 0, 1 / 0, -1 / 0 }, "f32"))
    assert.same({ 0, 0 }, greys({ 0 / 0, 0 / 0 }, "f32"))
    assert.same({ 255, 255 }, greys({ 0.5, 0.5 }, "f32"))
    assert.same({ 51, 255 }, greys({ 2, 90 }, "u8", { 0, 10 }))
  end)

  it("keeps a speck visible in a mask that shrinks", function()
    local speck = gi.new(400, 200, { type = "bit" }):paste(gi.new(1, 1, { type = "bit", fill = 1 }), 399, 0)
    assert.same({ { 0, 255 } }, preview(speck, 2, 1):extract(0):to_table())
  end)

  it("draws alpha over a checkerboard", function()
    local img = gi.from_table { { { 9, 255 }, { 9, 0 }, { 9, 0 } } }
    assert.same({ { 9, 153, 102 } }, preview(img, 3, 1):extract(2):to_table())
  end)
end)

describe("show", function()
  local COLUMN = "gi.from_table{{{255, 0, 0}}, {{18, 18, 18}}, {{0, 95, 215}}}:show{columns = 1}"
  local CAPTION = "image 1x3, 3 channels, u8\n"

  it("draws half blocks, in the colours that the terminal has", function()
    assert.equal(
      "\27[38;2;255;0;0m\27[48;2;18;18;18m▀\27[0m\n\27[38;2;0;95;215m▀\27[0m\n" .. CAPTION,
      shown(COLUMN, "TERM=xterm COLORTERM=truecolor")
    )
    assert.equal("\27[38;5;196m\27[48;5;233m▀\27[0m\n\27[38;5;26m▀\27[0m\n" .. CAPTION, shown(COLUMN, "TERM=xterm"))
    assert.matches("▀", shown(COLUMN, "TERM=tmux-256color LC_TERMINAL=iTerm2"))
  end)

  it("fits the screen, and says how it scaled", function()
    local output = shown("gi.coords(4000, 1000):show()", "TERM=xterm")
    assert.equal(80 * 10, select(2, output:gsub("▀", "")))
    assert.matches("f32; black is 0, white is 3999\n$", output)
  end)

  local NOISE, noise = "gi.noise(301, 40, {channels = 3}):show()", gi.noise(301, 40, { channels = 3 })

  it("sends kitty a PNG in chunks", function()
    local keys, parts = {}, {}
    for key, part in shown(NOISE, "TERM=xterm-kitty"):gmatch("\27_G(.-);(.-)\27\\") do
      keys[#keys + 1], parts[#parts + 1] = key, part
      assert.is_true(#part <= 4096)
    end
    assert.equal("a=T,f=100,q=2," .. ("m=1 "):rep(#keys - 1) .. "m=0", table.concat(keys, " "))
    assert.is_true(decoded(table.concat(parts)):equals(noise))
  end)

  it("sends iTerm2 a PNG", function()
    local size, text = shown(NOISE, "TERM=xterm LC_TERMINAL=iTerm2"):match("^\27]1337;File=inline=1;size=(%d+):(.-)\a")
    assert.is_true(decoded(text):equals(noise))
    assert.equal(#files.read(scratch("picture")), tonumber(size))
  end)
end)
