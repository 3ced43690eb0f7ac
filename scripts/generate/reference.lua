-- Prints docs/reference.md, from the op descriptors.
require "gpuimg"
local layout = require "gpuimg.layout"
local manual = require "gpuimg.manual"

local WIDTH = 120

local function paragraph(text)
  io.write("\n", text, "\n")
end

local function cell(text)
  return (text:gsub("|", "\\|"))
end

local function print_op(op)
  paragraph("### " .. op.name)
  local returns = manual.returns(op):gsub("gpuimg%.Image", "image")
  paragraph(("`%s`%s"):format(manual.signature(op), returns == "" and "" or (" returns `%s`"):format(returns)))
  paragraph(layout.wrap(manual.summary(op), "", "", WIDTH))
  local rows = {}
  for _, parameter in ipairs(manual.parameters(op)) do
    -- The signature says as much for a plain image.
    if parameter[2].expects ~= "an image" then
      rows[#rows + 1] = ("| `%s` | %s |"):format(parameter[1], cell(parameter[2].expects))
    end
  end
  if #rows > 0 then
    paragraph("| Parameter | Must be |\n|---|---|\n" .. table.concat(rows, "\n"))
  end
  paragraph("```lua\n" .. op.example .. "\n```")
end

io.write [[
# Reference

<!-- `make reference` writes this page from the descriptors in lua/gpuimg/ops. -->

`img:op(a)` and `gi.op(img, a)` are the same call. Arguments in brackets may be left out. Options go in one last table,
shown with its defaults. An image has the fields `width`, `height`, `channels` and `type`. Positions and channels count
from 0. The examples assume `local gi = require "gpuimg"`.

| Family | Ops |
|---|---|
]]
for _, family in ipairs(manual.families()) do
  local links = {}
  for i, op in ipairs(family.ops) do
    links[i] = ("[%s](#%s)"):format(op.name, op.name:gsub("%.", ""))
  end
  io.write(("| %s | %s |\n"):format(family.title, table.concat(links, " ")))
end
for _, family in ipairs(manual.families()) do
  paragraph("## " .. family.title)
  for _, op in ipairs(family.ops) do
    print_op(op)
  end
end
