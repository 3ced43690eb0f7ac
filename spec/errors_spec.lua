local define = require "gpuimg.define"
local gi = require "gpuimg"

-- The message of a script that fails, which sees gi, a grey img and an rgb image.
local function failure(script)
  local chunk = assert(loadstring(script, "@user.lua"))
  local names = { gi = gi, img = gi.new(3, 2), rgb = gi.new(3, 2, { channels = 3 }) }
  local done, message = pcall(setfenv(chunk, setmetatable(names, { __index = _G })))
  assert(not done, "no error from: " .. script)
  return message
end

local function check_messages(cases)
  for script, part in pairs(cases) do
    local message = failure("\nlocal result = " .. script)
    assert.matches("^user%.lua:2: ", message)
    assert.matches(part, message, 1, true)
  end
end

describe("an error", function()
  it("names the line, the function, the argument, what would do and what was given", function()
    assert.equal(
      "user.lua:2: crop: argument 'width' must be a whole number from 1 to 1073741824, got \"3\"",
      failure('\nimg:crop(0, 0, "3", 1)')
    )
    check_messages {
      ["gi.new(2, 2, {channels = 1025})"] = "new: option 'channels' must be a whole number from 1 to 1024, got 1025",
      ["img:get(0.5, 0)"] = "get: argument 'x' must be a whole number, got 0.5",
      ["img:band()"] = "band: argument 'b' must be an image, a number or a list of one number per channel, got nil",
      ["img:band {1, 'x'}"] = 'got {1, "x"}',
    }
  end)

  it("has the user's line and function when it comes from C, an operator or an op within an op", function()
    check_messages {
      ["img:bxor(gi.new(2, 2))"] = "bxor: the images must have one size, got 3x2 and 2x2",
      ["rgb + {1, 2}"] = "add: the operands must have the same number of channels, or one; got 3 and 2",
      ["rgb:in_range({1, 2}, 9)"] = "in_range: the operands must have the same number of channels",
      ["gi.minimum(1, 2)"] = "minimum: at least one operand must be an image",
    }
  end)

  it("has the caller's line after a tail call", function()
    local script = "local function part(a)\nreturn a:extract(1)\nend\npart(img)"
    assert.matches("^user%.lua:4: extract: ", failure(script))
  end)

  it("has the user's line in a compiled loop and in a coroutine", function()
    assert.matches("^user%.lua:2: crop: ", failure("for i = 1, 2000 do\nimg:crop(i < 2000 and 0 or 9, 0, 1, 1)\nend"))
    assert.matches("user%.lua:2: extract: ", failure("coroutine.wrap(function()\nimg:extract(1)\nend)()"))
  end)

  it("suggests the nearest name", function()
    check_messages {
      ["img:extarct(0)"] = 'no method or field "extarct"; did you mean "extract"?',
      ["img.Width"] = 'did you mean "width"?',
      ["gi.form_table {{1}}"] = 'there is no gi.form_table; did you mean "from_table"?',
      ["img:bnot {maks = img}"] = 'bnot: unknown option "maks"; did you mean "mask"?',
      ["img:cast 'uint8'"] = 'did you mean "u8"?',
      ["img:cast 'float32'"] = 'did you mean "f32"?',
    }
  end)

  it("gives a hint for the usual slips", function()
    check_messages {
      ["gi.where(img ~= 0, 1, 2)"] = "got true; Lua's == and ~= do not compare pixels: use eq or ne",
      ["img:bnot {mask = img == 0}"] = "got false; Lua's == and ~=",
      ["img < rgb"] = "use lt, le, gt or ge",
      ["img:band(rgb:split())"] = "put that call in parentheses",
      ["img:bnot(img)"] = "only a table of options such as {mask = ...} may follow",
      ["img.extract(0)"] = "a method is called with a colon",
      ["img:new(2, 2)"] = "it is not a method; call gi.new",
      ["img[1]"] = "use get(x, y)",
      ["1 img.width = 5"] = "an image cannot be changed",
    }
  end)
end)

describe("every op", function()
  it("is a method, the same function, if and only if it takes an image first", function()
    local img = gi.new(1, 1)
    for _, op in ipairs(define.ops) do
      local first = op.arguments[1]
      if not op.name:find("%.") then
        local found, method = pcall(function()
          return img[op.name]
        end)
        assert.equal(first ~= nil and first[2].annotation:find("gpuimg.Image") ~= nil, found, op.name)
        assert(not found or method == gi[op.name], op.name)
      end
    end
  end)

  it("refuses what is no argument at all, in its own name", function()
    for _, op in ipairs(define.ops) do
      local message = failure(("gi.%s(coroutine.create(print))"):format(op.name))
      assert.matches(("user.lua:1: %s: "):format(op.name), message, 1, true)
    end
  end)
end)
