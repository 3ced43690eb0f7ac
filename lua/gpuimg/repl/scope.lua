-- Compiles entries as if they followed each other in one file, so that locals last.
--
-- Nothing here parses Lua. After an entry comes a closure for each of its words, and a word is a local if its closure
-- has an upvalue. A later entry that has the word shares that upvalue.

local scope = {}

---Each local, as a function that returns it.
---@type table<string, function>
scope.locals = {}

---@param text string
---@return string[] names Those that a variable could have. `_` is the REPL's own.
local function words_of(text)
  local words, seen = {}, { _ = true }
  for word in text:gmatch("[%a_\128-\255][%w_\128-\255]*") do
    words[#words + 1] = not seen[word] and loadstring("local " .. word) and word or nil
    seen[word] = true
  end
  return words
end

---@param readers function[]
local function keep(readers)
  for _, reader in ipairs(readers) do
    local name = debug.getupvalue(reader, 1)
    if name then
      scope.locals[name] = reader
    end
  end
end

---@param code string
---@param words string[]
---@return function? chunk
---@return string? message
local function among_locals(code, words)
  local declared = { "gpuimg_keep" }
  for _, word in ipairs(words) do
    declared[#declared + 1] = scope.locals[word] and word
  end
  local outer, message =
    loadstring(("local %s = ... return function(...) %s\nend"):format(table.concat(declared, ","), code), "=stdin")
  if not outer then
    return nil, message
  end
  local chunk = outer(keep)
  for i = 1, debug.getinfo(chunk, "u").nups do
    local reader = scope.locals[debug.getupvalue(chunk, i)]
    if reader then
      debug.upvaluejoin(chunk, i, reader, 1)
    end
  end
  return chunk
end

---@param message string?
---@return boolean
local function wants_more(message)
  return tostring(message):find("'<eof>'$") ~= nil
end

---An expression's chunk returns its values.
---@param text string
---@return function? chunk
---@return string? message
---@return boolean? unfinished
function scope.compile(text)
  local words = words_of(text)
  local expression, as_expression = loadstring("return " .. text .. "\n", "=stdin")
  -- After a tail call, an error could not name the entry's line.
  expression = expression and among_locals(("return (function(...) return ... end)(%s\n)"):format(text), words)
  if expression then
    return expression
  end
  local statements, as_statements = loadstring(text .. "\n", "=stdin")
  if not statements then
    return nil, as_statements, wants_more(as_statements) or wants_more(as_expression)
  end
  local readers = {}
  for i, word in ipairs(words) do
    readers[i] = ("function() return %s end"):format(word)
  end
  local chunk = among_locals(("%s\ngpuimg_keep{%s}"):format(text, table.concat(readers, ",")), words)
  if chunk then
    return chunk
  end
  return among_locals(text, words) -- Nothing may follow a return.
end

return scope
