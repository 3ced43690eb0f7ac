-- What Tab does. It runs none of the user's code.
local core = require "gpuimg.core"
local define = require "gpuimg.define"
local entries = require "gpuimg.entries"
local layout = require "gpuimg.layout"
local scope = require "gpuimg.repl.scope"

local MOST_LISTED = 200
local IMAGE_FIELDS = { width = 0, height = 0, channels = 0, type = "" }

---@alias gpuimg.Candidates table<string, string> What follows each name, once it is the only one left.

---@param before string
---@return string? text What the open string holds so far, if the cursor is in one.
---@return string? quote
local function open_string(before)
  local text, quote, escaped = nil, nil, false
  for character in before:match("[^\n]*$"):gmatch(".") do
    if not quote then
      text, quote = "", character:match("[\"']")
    elseif character == quote and not escaped then
      quote = nil
    else
      escaped = character == "\\" and not escaped
      text = escaped and text or text .. character
    end
  end
  return quote and text, quote
end

---@param text string
---@param quote string
---@return gpuimg.Candidates
local function paths(text, quote)
  local candidates, pattern = {}, text:gsub("[][*?{}~\\]", "\\%0")
  local files = core.glob(pattern .. "*")
  for _, path in ipairs(files) do
    candidates[path:match("[^/]*$")] = quote
  end
  for _, path in ipairs(core.glob(pattern .. "*/")) do
    local name = path:match("([^/]*)/*$")
    candidates[name], candidates[name .. "/"] = nil, path:find("/$") and "" or nil
  end
  return candidates
end

---@param value any
---@return table<any, any> members Also those that it inherits through tables.
local function members_of(value)
  if type(value) == "userdata" and getmetatable(value) == core.metatable() then
    return IMAGE_FIELDS
  end
  local members, visited = {}, {}
  while value ~= nil and not visited[value] do
    visited[value] = true
    for name, member in next, type(value) == "table" and value or {} do
      members[name] = members[name] == nil and member or members[name]
    end
    value = rawget(debug.getmetatable(value) or {}, "__index")
  end
  return members
end

---@return table<any, any>
local function variables()
  local all = members_of(_G)
  for name, reader in entries(scope.locals) do
    all[name] = reader()
  end
  return all
end

---@param owner string The code before the last dot or colon.
---@param separator string
---@return table<any, any>
local function members_after(owner, separator)
  local path = owner:match("[%w_.]*$"):gsub("^.*%.%.", "")
  local members = IMAGE_FIELDS -- What a call or an index gives is unknown, and likely an image.
  if path:find("^[%a_]") then
    members = variables()
    for name in path:gmatch("[^.]+") do
      members = members_of(members[name])
    end
  end
  return members == IMAGE_FIELDS and separator == ":" and define.methods or members
end

---@param members table<any, any>
---@return gpuimg.Candidates
local function names_of(members)
  local candidates = {}
  for name, member in entries(members) do
    if type(name) == "string" and name:find("^[%a_][%w_]*$") then
      candidates[name] = type(member) == "function" and "(" or ""
    end
  end
  return candidates
end

---@param before string
---@return string typed
---@return gpuimg.Candidates
local function candidates_for(before)
  local text, quote = open_string(before)
  if text and quote and before:find("help%s*%(?%s*.[%w_.]*$") then
    local topics = {}
    for _, op in ipairs(define.ops) do
      topics[op.name] = quote
    end
    return text, topics
  elseif text and quote then
    return text:match("[^/]*$"), paths(text, quote)
  end
  local typed = before:match("[%w_]*$")
  local owner, separator = before:sub(1, #before - #typed):match("^(.*[^.])([.:])$")
  return typed, names_of(owner and members_after(owner, separator) or variables())
end

---@param first string
---@param last string
---@return string prefix Of whole UTF-8 characters.
local function common_prefix(first, last)
  local length = 0
  for character in first:gmatch(".[\128-\191]*") do
    if last:sub(length + 1, length + #character) ~= character then
      break
    end
    length = length + #character
  end
  return first:sub(1, length)
end

---@param before string The entry up to the cursor.
---@return string? insertion
---@return string? listing
return function(before)
  if not before:find("%S[^\n]*$") then
    return "  " -- As when code with tabs is pasted.
  end
  local typed, candidates = candidates_for(before)
  local names = {}
  for name in entries(candidates) do
    names[#names + 1] = name:sub(1, #typed) == typed and not name:find("%c") and name or nil
  end
  if #names == 0 then
    return nil
  end
  table.sort(names)
  local insertion = common_prefix(names[1], names[#names]):sub(#typed + 1):gsub("[\\\"']", "\\%0")
  if #names == 1 or insertion ~= "" then
    return insertion .. (#names == 1 and candidates[names[1]] or "")
  end
  local more = #names > MOST_LISTED and ("\n... and %d more"):format(#names - MOST_LISTED) or ""
  return nil, layout.columns({ unpack(names, 1, math.min(#names, MOST_LISTED)) }) .. more
end
