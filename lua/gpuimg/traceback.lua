-- The message handler for users' code.

---The message, and the user's part of the stack where that adds to it.
---@param message any
---@return string
return function(message)
  local lines = {}
  for line in debug.traceback("", 2):gmatch("\n\t([^\n]*)") do
    if not (line:find("^%[gpuimg") or line:find("^%[C%]") or line:find("^%[builtin")) then
      lines[#lines + 1] = "\n\t" .. line
    end
  end
  local text = tostring(message)
  -- Lua asks no metamethod to compare values of two types.
  if text:find("attempt to compare userdata with number") or text:find("attempt to compare number with userdata") then
    text = text .. "; Lua's < and > do not compare pixels: use lt, le, gt or ge"
  end
  local says_it_all = #lines == 0 or #lines == 1 and text:find(lines[1]:match("\t(.-:%d*)"), 1, true)
  return says_it_all and text or text .. "\nstack traceback:" .. table.concat(lines)
end
