-- Scratch folders, and image files built byte by byte from their formats' definitions.
local bit = require "bit"

local files = {}

function files.quote(text)
  return "'" .. text:gsub("'", [['\'']]) .. "'"
end

-- Returns what a shell command prints, and its exit status.
function files.shell(command)
  local pipe = assert(io.popen("(" .. command .. ') 2>&1; echo "$?"'))
  local output, status = pipe:read("*a"):match("^(.-)(%d+)\n$")
  pipe:close()
  return output, tonumber(status)
end

-- The program, as a shell word that holds in any folder.
function files.program()
  return files.quote(require("pl.path").abspath(os.getenv "GPUIMG" or "build/gpuimg"))
end

-- A command that runs code in a gpuimg process of its own.
function files.command(code, options)
  return ("%s -e %s %s"):format(files.program(), files.quote(code), options or "")
end

function files.run(code, options, prefix)
  return files.shell((prefix or "") .. " " .. files.command(code, options))
end

-- Runs a script of spec/support in a folder and a process of its own, on the CPU unless `variables` says otherwise.
function files.run_support(folder, variables, options, name, ...)
  local top, words = require("pl.path").currentdir(), {}
  for i, word in ipairs { top .. "/spec/support/" .. name, ... } do
    words[i] = files.quote(word)
  end
  local command = "cd %s && timeout 600 env LUA_PATH=%s GPUIMG_DEVICE=cpu GPUIMG_COMPILE_FOR= %s %s %s %s >/dev/null"
  local lua_path = files.quote(top .. "/?.lua;;")
  return files.shell(
    command:format(files.quote(folder), lua_path, variables, files.program(), options, table.concat(words, " "))
  )
end

function files.is_sanitized()
  return select(2, files.shell("ldd " .. files.program() .. " | grep 'lib[at]san'")) == 0
end

function files.has_python()
  return select(2, files.shell("python3 -c 'import imagecodecs, tifffile, PIL'")) == 0
end

function files.read(path)
  local file = assert(io.open(path, "rb"))
  local content = file:read("*a")
  file:close()
  return content
end

function files.write(path, content)
  local file = assert(io.open(path, "wb"))
  assert(file:write(content))
  assert(file:close())
  return path
end

-- Returns a function from a name, and perhaps a content, to a path in a folder that is new for each
-- test.
function files.scratch(before_each, after_each)
  local folder
  before_each(function()
    folder = files.shell("mktemp -d"):match("[^\n]+")
  end)
  after_each(function()
    files.shell("rm -rf " .. files.quote(folder))
  end)
  return function(name, content)
    local path = name and folder .. "/" .. name or folder
    return content and files.write(path, content) or path
  end
end

-- Unsigned numbers of `bytes` each; `order` is "<" or ">".
function files.pack(order, bytes, ...)
  local parts = {}
  for i, number in ipairs { ... } do
    local text = ""
    for _ = 1, bytes do
      text, number = text .. string.char(number % 256), math.floor(number / 256)
    end
    parts[i] = order == ">" and text:reverse() or text
  end
  return table.concat(parts)
end
local pack = files.pack

local function crc32(text)
  local crc = -1
  for i = 1, #text do
    crc = bit.bxor(crc, text:byte(i))
    for _ = 1, 8 do
      crc = bit.bxor(bit.rshift(crc, 1), bit.band(0xEDB88320, -bit.band(crc, 1)))
    end
  end
  return bit.bnot(crc) % 2 ^ 32
end

-- A zlib stream of one stored block.
function files.zlib(data)
  local low, high = 1, 0
  for i = 1, #data do
    low = (low + data:byte(i)) % 65521
    high = (high + low) % 65521
  end
  return "\x78\x01\x01" .. pack("<", 2, #data, 65535 - #data) .. data .. pack(">", 2, high, low)
end

function files.chunk(name, data)
  return pack(">", 4, #data) .. name .. data .. pack(">", 4, crc32(name .. data))
end

-- `png.rows` holds each row after its filter's number. `png.stream` is that, compressed.
function files.png(png)
  local header = pack(">", 4, png.width, png.height or 1) .. pack(">", 1, png.depth or 8, png.color or 0, 0, 0, 0)
  local stream, pixels = png.stream or files.zlib(png.rows), {}
  for first = 1, #stream, png.piece or #stream do
    pixels[#pixels + 1] = files.chunk("IDAT", stream:sub(first, first + (png.piece or #stream) - 1))
  end
  return "\x89PNG\r\n\x1A\n"
    .. files.chunk("IHDR", header)
    .. (png.before or "")
    .. table.concat(pixels)
    .. (png.after or "")
    .. files.chunk("IEND", "")
end

-- A TIFF of one page. `tags` maps a tag's number to a number or a list of them, all stored as longs.
function files.tiff(order, tags, strips)
  local body, numbers, entries = "", {}, {}
  local function append(data)
    body = body .. data
    return 8 + #body - #data
  end
  if strips then
    tags[273], tags[279] = {}, {}
    for i, strip in ipairs(strips) do
      tags[273][i], tags[279][i] = append(strip), #strip
    end
  end
  for number in pairs(tags) do
    numbers[#numbers + 1] = number
  end
  table.sort(numbers)
  for i, number in ipairs(numbers) do
    local values = type(tags[number]) == "table" and tags[number] or { tags[number] }
    local value = #values == 1 and values[1] or append(pack(order, 4, unpack(values)))
    entries[i] = pack(order, 2, number, 4) .. pack(order, 4, #values, value)
  end
  return (order == "<" and "II" or "MM")
    .. pack(order, 2, 42)
    .. pack(order, 4, 8 + #body)
    .. body
    .. pack(order, 2, #entries)
    .. table.concat(entries)
    .. pack(order, 4, 0)
end

function files.npy(dtype, shape, data, fortran)
  local header = ("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n"):format(
    dtype,
    fortran and "True" or "False",
    shape
  )
  return "\x93NUMPY\1\0" .. pack("<", 2, #header) .. header .. data
end

return files
