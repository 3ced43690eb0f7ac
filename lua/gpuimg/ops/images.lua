-- Making images, and reading them back.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local ffi = require "ffi"
local kinds = require "gpuimg.kinds"
local measure = require "gpuimg.measure"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Images")

local IMG, WIDTH, HEIGHT = { "img", kinds.image }, { "width", kinds.size }, { "height", kinds.size }
local TYPE, CHANNELS = { "type", kinds.type, default = "u8" }, { "channels", kinds.channels, default = 1 }

define {
  name = "new",
  arguments = { WIDTH, HEIGHT },
  options = { TYPE, { "channels", kinds.channels }, { "fill", kinds.pixel, default = 0 } },
  help = [[An image filled with one value, which is cast to the type. It has one channel unless `channels` or the
    length of `fill` says otherwise.]],
  example = [[gi.new(640, 480, {channels = 3, fill = {255, 128, 0}})]],
  run = function(width, height, options)
    local fill = options.fill
    if type(fill) == "number" or #fill == 1 then
      return core.constant(width, height, options.channels or 1, options.type, tonumber(fill) or fill[1])
    elseif #fill ~= (options.channels or #fill) then
      errors.raise("option 'fill' must have a number for each of the %d channels, got %d", options.channels, #fill)
    end
    return pixel.constant(width, height, options.type, fill)
  end,
}

define {
  name = "from_table",
  arguments = {
    {
      "rows",
      kinds.such_that("a list of rows, such as {{1, 2}, {3, 4}}", "table", function(rows)
        return type(rows) == "table" and type(rows[1]) == "table" and rows[1][1] ~= nil
      end),
    },
  },
  options = { TYPE },
  help = [[An image from a list of rows. A pixel is a number, or a list of one per channel. Numbers are cast to the
    type.]],
  example = [[gi.from_table({{1, 2, 3}, {4, 5, 6}}, {type = "f32"})]],
  run = function(rows, options)
    local first = rows[1][1]
    return core.from_table(rows, #rows[1], #rows, type(first) == "table" and #first or 1, options.type)
  end,
}

define {
  name = "to_table",
  arguments = { IMG },
  returns = "table",
  help = "The list of rows. A pixel is a number, or a list where there are several channels.",
  example = [[print(gi.noise(3, 2):to_table()[2][3])]],
  run = core.to_table,
}

---@param data ffi.cdata*
---@return ffi.cdata*? pointer
---@return integer? bytes Where the FFI knows it.
local function memory_of(data)
  local ok, pointer = pcall(ffi.cast, "const void *", data)
  local ctype = tostring(ffi.typeof(data))
  if ok and pointer ~= nil and ctype:find("[%*%]]>$") then
    return pointer, ctype:find("%]>$") and not ctype:find("%(%*%)") and ffi.sizeof(data) or nil
  end
end

define {
  name = "from_bytes",
  arguments = {
    {
      "data",
      kinds.such_that("a string, or an FFI array or pointer", "string|ffi.cdata*", function(data)
        return type(data) == "string" or type(data) == "cdata" and memory_of(data)
      end),
    },
    WIDTH,
    HEIGHT,
  },
  options = { TYPE, CHANNELS },
  help = "A copy of packed rows in host byte order. `bit` takes a byte a sample.",
  example = [[gi.from_bytes("\1\2\3\4\5\6", 2, 1, {channels = 3})]],
  run = function(data, width, height, options)
    local stored = options.type == "bit" and "u8" or options.type
    local needed = width * height * options.channels * types.info[stored].bits / 8
    local source, size = data, type(data) == "string" and #data or nil
    if not size then
      source, size = memory_of(data)
    end
    if size and (size < needed or size > needed and type(data) == "string") then
      errors.raise("argument 'data' must hold %.0f bytes for that size and type, got %d", needed, size)
    end
    local img = core.from_bytes(source, width, height, options.channels, stored)
    return stored == options.type and img or core.cast(img, "bit")
  end,
}

define {
  name = "to_bytes",
  arguments = { IMG },
  returns = "string",
  help = "The packed rows in host byte order, up to 2 GiB. `bit` takes a byte a sample.",
  example = [[print(#gi.noise(4, 4, {type = "u16"}):to_bytes())]],
  run = function(img)
    core.eval(img)
    return core.to_bytes(pixel.unpacked(img))
  end,
}

define {
  name = "coords",
  arguments = { WIDTH, HEIGHT },
  returns = "gpuimg.Image, gpuimg.Image",
  help = "Two `f32` images that hold each pixel's x and y.",
  example = "local x, y = gi.coords(64, 64)\nlocal disk = ((x - 32) ^ 2 + (y - 32) ^ 2):lt(400)",
  run = core.coordinates,
}

define {
  name = "noise",
  arguments = { WIDTH, HEIGHT },
  options = { TYPE, CHANNELS, { "seed", kinds.offset, default = 0 } },
  help = "Uniform noise over the type's range, or over [0, 1) for floats. A seed gives the same image on every device.",
  example = [[gi.noise(64, 64, {type = "f32", seed = 7})]],
  run = function(width, height, options)
    return core.apply("noise", {}, { seed = options.seed }, width, height, options.channels, options.type)
  end,
}

define {
  name = "get",
  arguments = { IMG, { "x", kinds.offset }, { "y", kinds.offset } },
  returns = "number|number[]",
  help = "The pixel at (x, y), counted from 0: a number, or a list where there are several channels.",
  example = [[print(gi.noise(8, 8):get(0, 7))]],
  run = function(img, x, y)
    local width, height = core.shape(img)
    if x < 0 or x >= width or y < 0 or y >= height then
      errors.raise("x must be from 0 to %d and y from 0 to %d, got x=%.0f, y=%.0f", width - 1, height - 1, x, y)
    end
    return core.get(img, x, y)
  end,
}

define {
  name = "equals",
  arguments = { IMG, { "other", kinds.image } },
  returns = "boolean",
  help = "Whether both have the same size, channels, type and sample values. NaN equals NaN.",
  example = "local img = gi.noise(8, 8)\nassert(img:bnot():bnot():equals(img))",
  run = function(a, b)
    if a.width ~= b.width or a.height ~= b.height or a.channels ~= b.channels or a.type ~= b.type then
      return false
    end
    local differ = types.info[a.type].float and a:ne(b):band(a:eq(a):bor(b:eq(b))) or a:bxor(b)
    return not measure.any_bit_on(differ)
  end,
}
