-- img:show(): chooses how to draw in this terminal, and how large.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local preview = require "gpuimg.preview"

local KITTY_CHUNK = 4096
local LINES_AROUND = 3 -- The call, the caption and the next prompt.
local SMALLEST_GRAPHIC = 256

---@class gpuimg.Protocol
---@field graphic? boolean It draws the screen's own pixels.
---@field true_colour? boolean
---@field encode fun(picture: gpuimg.Image, true_colour: boolean?): string

---@param picture gpuimg.Image
---@return string
local function for_kitty(picture)
  local text, chunks = core.png_text(picture), {}
  for first = 1, #text, KITTY_CHUNK do
    local last = first + KITTY_CHUNK - 1
    local keys = (first == 1 and "a=T,f=100,q=2,m=" or "m=") .. (last < #text and 1 or 0)
    chunks[#chunks + 1] = "\27_G" .. keys .. ";" .. text:sub(first, last) .. "\27\\"
  end
  return table.concat(chunks) .. "\n"
end

---@param picture gpuimg.Image
---@return string
local function for_iterm2(picture)
  local text = core.png_text(picture)
  return ("\27]1337;File=inline=1;size=%d:%s\a\n"):format(#text / 4 * 3 - #text:sub(-2):match("=*$"), text)
end

---@type table<string, gpuimg.Protocol>
local PROTOCOLS = {
  kitty = { encode = for_kitty, graphic = true },
  iterm2 = { encode = for_iterm2, graphic = true },
  blocks = { encode = core.half_blocks, true_colour = true },
  blocks256 = { encode = core.half_blocks },
}

---@param name string
---@return string
local function variable(name)
  return os.getenv(name) or ""
end

---SSH passes on TERM and LC_TERMINAL.
---@return string
local function guess_protocol()
  local term, program = variable("TERM"), variable("TERM_PROGRAM")
  if variable("TMUX") ~= "" or term:find("^tmux") then
    return "blocks" -- It passes no graphics, and itself reduces colours for the terminal outside.
  elseif term:find("^screen") then
    return "blocks256"
  elseif term == "xterm-kitty" or term == "xterm-ghostty" then
    return "kitty"
  elseif variable("LC_TERMINAL") == "iTerm2" or program == "iTerm.app" or program == "WezTerm" then
    return "iterm2"
  end
  local colours = variable("COLORTERM")
  return (colours == "truecolor" or colours == "24bit") and "blocks" or "blocks256"
end

---@param chosen string?
---@return gpuimg.Protocol
local function protocol_for(chosen)
  local name = chosen or variable("GPUIMG_SHOW"):match(".+") or guess_protocol()
  return PROTOCOLS[name] or errors.raise('GPUIMG_SHOW must be kitty, iterm2, blocks or blocks256, got "%s"', name)
end

---@param img gpuimg.Image
---@param protocol gpuimg.Protocol
---@param wanted_columns integer?
---@return integer width
---@return integer height
local function picture_size(img, protocol, wanted_columns)
  local columns, rows, pixels_across, pixels_down = core.terminal_size()
  if columns == 0 or rows == 0 then
    columns, rows = 80, 24
  end
  local cell_width, cell_height = 1, 2
  if protocol.graphic then
    cell_width = pixels_across > 0 and pixels_across / columns or 8
    cell_height = pixels_down > 0 and pixels_down / rows or 16
  end
  local scale = math.min(columns * cell_width / img.width, math.max(rows - LINES_AROUND, 1) * cell_height / img.height)
  if wanted_columns then
    scale = math.min(wanted_columns * cell_width / img.width, 8 * rows * cell_height / img.height)
  elseif scale > 1 then
    -- Whole steps keep the pixels of a small image equal.
    local enough = SMALLEST_GRAPHIC / (protocol.graphic and 1 or 8) / math.max(img.width, img.height)
    scale = math.min(math.floor(scale), math.ceil(enough))
  end
  return math.max(math.floor(img.width * scale + 0.5), 1), math.max(math.floor(img.height * scale + 0.5), 1)
end

---@param img gpuimg.Image
---@param options {columns: integer?, range: number[]?, protocol: string?}
return function(img, options)
  local protocol = protocol_for(options.protocol)
  local width, height = picture_size(img, protocol, options.columns)
  local picture, black, white = preview(img, width, height, options.range)
  local scaled = img.type ~= "bit" and (black ~= 0 or white ~= 255)
  local caption = scaled and ("; black is %g, white is %g"):format(black, white) or ""
  io.stdout:write(protocol.encode(picture, protocol.true_colour), tostring(img), caption, "\n")
  io.stdout:flush()
end
