-- The table that --profile prints.
local core = require "gpuimg.core"
local entries = require "gpuimg.entries"

---The seconds in kernels, compiles, copies and codecs, as a list.
---@class gpuimg.Account
---@field [integer] number
---@field steps number
---@field peak_bytes number

local COSTS, LONGEST_CODE = 4, 60

---@param path string
---@param number integer
---@return string
local function code_at(path, number)
  local file, code = io.open(path), nil
  for _ = 1, file and number or 0 do
    code = file and file:read("*l")
  end
  if file then
    file:close()
  end
  code = (code or ""):match("^%s*(.-)%s*$")
  return #code > LONGEST_CODE and code:sub(1, LONGEST_CODE):gsub("[\192-\255][\128-\191]*$", "") .. "..." or code
end

---@param place string
---@param account gpuimg.Account
---@param code string
---@return string[]
local function row(place, account, code)
  local function figure(format, value)
    return value > 0 and format:format(value) or "-"
  end
  local cells = { place, figure("%.0f", account.steps) }
  for cost = 1, COSTS do
    cells[#cells + 1] = figure("%.3f", account[cost] * 1000)
  end
  cells[#cells + 1] = figure("%.1f", account.peak_bytes / 2 ^ 20)
  cells[#cells + 1] = code
  return cells
end

---@param rows string[][] Figures stand between the first cell and the last.
---@return string
local function aligned(rows)
  local widths, lines = {}, {}
  for _, cells in ipairs(rows) do
    for i, cell in ipairs(cells) do
      widths[i] = math.max(widths[i] or 0, #cell)
    end
  end
  for y, cells in ipairs(rows) do
    for i = 1, #cells - 1 do
      local gap = (" "):rep(widths[i] - #cells[i])
      cells[i] = i == 1 and cells[i] .. gap or gap .. cells[i]
    end
    lines[y] = table.concat(cells, "  "):gsub(" +$", "") .. "\n"
  end
  return table.concat(lines)
end

---@return {path: string, number: integer, account: gpuimg.Account}[]
local function costly_lines()
  local lines = {}
  for place, account in entries(core.accounts()) do
    local path, number = place:match("^(.*):(%d+)$")
    if math.max(account.peak_bytes, unpack(account)) > 0 then
      lines[#lines + 1] = { path = path, number = tonumber(number), account = account }
    end
  end
  table.sort(lines, function(a, b)
    return a.path < b.path or a.path == b.path and a.number < b.number
  end)
  return lines
end

---@param seconds number Since the script started.
---@return string
return function(seconds)
  local rows = { { "line", "steps", "kernels", "compiles", "copies", "codecs", "peak MiB", "" } }
  local total = { 0, 0, 0, 0, steps = 0, peak_bytes = core.stats().peak_bytes }
  for _, line in ipairs(costly_lines()) do
    local place = line.path:match("[^/]*$") .. ":" .. line.number
    rows[#rows + 1] = row(place, line.account, code_at(line.path, line.number))
    for cost = 1, COSTS do
      total[cost] = total[cost] + line.account[cost]
    end
    total.steps = total.steps + line.account.steps
  end
  rows[#rows + 1] = row("total", total, "")
  local known, kind, name = pcall(core.device)
  local device = known and (" on %s (%s)"):format(kind, name) or ""
  return ("\nProfile: %.1f ms%s. Times are in ms.\n%s"):format(seconds * 1000, device, aligned(rows))
end
