-- Reads Lua from standard input, a statement or an expression at a time.

---@param prompt string
---@return string?
local function read_line(prompt)
  io.write(prompt)
  io.flush()
  return io.read("*l")
end

---@param text string
---@return function? chunk
---@return string? message
local function read_chunk(text)
  local chunk, message = loadstring("return " .. text, "=stdin")
  if not chunk then
    chunk, message = loadstring(text, "=stdin")
  end
  local more = not chunk and tostring(message):find("'<eof>'$") and read_line(">> ")
  if more then
    return read_chunk(text .. "\n" .. more)
  end
  return chunk, message
end

---@param succeeded boolean
---@param ... any
local function report(succeeded, ...)
  if not succeeded then
    io.stderr:write(tostring((...)), "\n")
  elseif select("#", ...) > 0 then
    print(...)
  end
end

return function()
  rawset(_G, "gi", require "gpuimg")
  for line in read_line, "> " do
    local chunk, message = read_chunk(line)
    if chunk then
      report(pcall(chunk))
    else
      report(false, message)
    end
  end
  print()
end
