-- The other libraries. They run in one Python process (peers.py), which takes a request a line.
local bench = require "bench"
local gi = require "gpuimg"
local timing = require "timing"

local peers = {}

peers.ON_GPU = { npp = true, cupy = true, torch = true }
peers.ON_CPU = { opencv = true, scipy = true, skimage = true, numpy = true }

local SCRIPT = debug.getinfo(1, "S").source:match("^@(.*)lua$") .. "py"

---@type {requests: file*, replies: file*}?
local python

---@param word string
---@return string
function peers.shell_word(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

---@param value any
---@return string
local function json(value)
  if type(value) == "string" then
    return '"' .. value:gsub('[%c"\\]', function(c)
      return ("\\u%04x"):format(c:byte())
    end) .. '"'
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local fields = {}
  for key, item in pairs(value) do
    fields[#fields + 1] = json(tostring(key)) .. ":" .. json(item)
  end
  return "{" .. table.concat(fields, ",") .. "}"
end

function peers.stop()
  if python then
    python.requests:close()
    python.replies:close()
  end
  python = nil
end

---Raises a table `{ status, detail }` unless the reply is "ok".
---@return string
local function reply()
  local line = assert(python).replies:read("*l")
  if not line then
    peers.stop() -- The next request starts another.
    line = "failed Python ended"
  end
  local status, detail = line:match("^(%a+) ?(.*)")
  return status == "ok" and detail or error { status, detail }
end

local function start()
  local pipe = bench.folder .. "/replies"
  local words = { os.getenv("PYTHON") or "python3", SCRIPT, bench.folder, select(2, gi.device()):match("^%d+") or "0" }
  for i, word in ipairs(words) do
    words[i] = peers.shell_word(word)
  end
  os.remove(pipe)
  os.execute("mkfifo " .. peers.shell_word(pipe))
  local requests = assert(io.popen(table.concat(words, " ") .. " >" .. peers.shell_word(pipe), "w"))
  python = { requests = requests, replies = assert(io.open(pipe)) }
  if not pcall(reply) then
    error { "absent", "no Python with NumPy" }
  end
end

---@param request table
---@return string
local function ask(request)
  if not python then
    start()
  end
  local requests = assert(python).requests
  requests:write(json(request), "\n")
  requests:flush()
  return reply()
end

---@param name string
---@param img gpuimg.Image
---@param case bench.Case
---@return table
local function exported(name, img, case)
  local path = not case.any_noise and ("%s/%s.raw"):format(bench.folder, name) or nil
  if path then
    local file = assert(io.open(path, "wb"))
    assert(file:write(img:to_bytes()))
    assert(file:close())
  end
  return { path = path, width = img.width, height = img.height, channels = img.channels, type = img.type }
end

---What Python needs of a case, written when the first peer that is present asks for it.
---@param case bench.Case
---@param inputs gpuimg.Image[]
---@param expected gpuimg.Image?
---@return fun(): table
function peers.data(case, inputs, expected)
  local data
  return function()
    if not data then
      data = { inputs = {}, expected = expected and exported("expected result", expected, case) }
      for i, input in ipairs(case.inputs) do
        data.inputs[input[1]] = exported(input[1], inputs[i], case)
      end
    end
    return data
  end
end

---@param case bench.Case
---@param name string
---@param data fun(): table
---@return {seconds: number?, status: string, detail: string}
function peers.measure(case, name, data)
  local peer = case.peers[name]
  local request = { name = name }
  for _, source in ipairs { case, type(peer) == "table" and peer or {} } do
    for _, field in ipairs { "tolerance", "outliers", "margin", "check" } do
      if source[field] ~= nil then
        request[field] = source[field]
      end
    end
  end
  peer = type(peer) == "table" and peer or { peer }
  request.code, request.setup, request.compared = peer[1], peer.setup, peer.compared
  local done, result = pcall(function()
    ask { open = name:match("^%a+") }
    request.data = data()
    local status, detail = ask({ prepare = request }):match("^(%a+) ?(.*)")
    local seconds = timing.measure(function(rounds)
      return assert(tonumber(ask { time = rounds }))
    end)
    return { seconds = seconds, status = status, detail = detail }
  end)
  if not done and type(result) ~= "table" then
    error(result, 0)
  end
  return done and result or { status = result[1], detail = result[2] }
end

return peers
