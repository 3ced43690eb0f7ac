-- require "gpuimg": every op that the files under ops/ define.
local core = require "gpuimg.core"
local define = require "gpuimg.define"
local entries = require "gpuimg.entries"
local errors = require "gpuimg.errors"
require "gpuimg.image"
require "gpuimg.shape"

core.configure()

local families = {}
for name in entries(package.preload) do
  families[#families + 1] = name:match("^gpuimg%.ops%..+")
end
table.sort(families)
for _, name in ipairs(families) do
  require(name)
end

---@param group table<string, any>
---@param prefix string
---@return table<string, any>
local function refusing_unknown_names(group, prefix)
  return setmetatable(group, {
    __index = function(_, name)
      if type(name) == "string" then
        errors.raise("there is no %s.%s%s", prefix, name, errors.suggestion(name, group))
      end
    end,
  })
end

for name, member in entries(define.functions) do
  if type(member) == "table" then
    refusing_unknown_names(member, "gi." .. name)
  end
end
return refusing_unknown_names(define.functions, "gi")
