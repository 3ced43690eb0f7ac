-- The text of gi.help.
local errors = require "gpuimg.errors"
local layout = require "gpuimg.layout"
local manual = require "gpuimg.manual"

---@return string
local function overview()
  local lines = {}
  for _, family in ipairs(manual.families()) do
    local names = {}
    for i, op in ipairs(family.ops) do
      names[i] = op.name
    end
    lines[#lines + 1] = family.title .. "\n" .. layout.wrap(table.concat(names, " "), "  ")
  end
  return table.concat(lines, "\n")
    .. "\n\n"
    .. layout.wrap('help("erode") explains an op, and help("files") lists the calls of a family.', "")
end

---@param op gpuimg.Op
---@return string
local function signature(op)
  return layout.wrap(manual.signature(op), "    ", "")
end

---@param ops gpuimg.Op[]
---@return string
local function signatures(ops)
  local lines = {}
  for i, op in ipairs(ops) do
    lines[i] = signature(op)
  end
  return table.concat(lines, "\n")
end

---@param op gpuimg.Op
---@return string
local function page(op)
  local parameters, lines, column = manual.parameters(op), {}, #"returns"
  for _, parameter in ipairs(parameters) do
    column = math.max(column, #parameter[1])
  end
  local function add(name, text)
    lines[#lines + 1] = layout.wrap(text, (" "):rep(column + 4), "  " .. layout.pad(name, column + 2))
  end
  for _, parameter in ipairs(parameters) do
    local default = manual.default(parameter)
    add(parameter[1], parameter[2].expects .. (default and "; default " .. default or ""))
  end
  add("returns", manual.returns(op):gsub("gpuimg%.Image", "image"):match(".+") or "nothing")
  return table.concat({
    signature(op),
    layout.wrap(manual.summary(op), "  "),
    table.concat(lines, "\n"),
    "Example:\n  " .. op.example:gsub("\n", "\n  "),
  }, "\n\n")
end

---@param topic string|function|nil
---@return string
return function(topic)
  if topic == nil then
    return overview()
  end
  local name = type(topic) == "string" and topic:lower():gsub("^gi%.", ""):gsub("^.*:", "")
    or errors.public_names[topic]
    or errors.raise("that function is not one of gpuimg's")
  local ops, groups = {}, {}
  for _, family in ipairs(manual.families()) do
    groups[family.title:lower()] = family.ops
    for _, op in ipairs(family.ops) do
      ops[op.name] = op
      local group, member = op.name:match("^(%w+)%.(.+)")
      if group then
        groups[group] = groups[group] or {}
        table.insert(groups[group], op)
        ops[member] = ops[member] or op
      end
    end
  end
  if ops[name] then
    return page(ops[name])
  elseif not groups[name] then
    errors.raise("there is no op or family %s%s", errors.describe(topic), errors.suggestion(name, ops))
  end
  return signatures(groups[name])
end
