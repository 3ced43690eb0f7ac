-- Taking channels apart and putting them together.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local pixel = require "gpuimg.pixel"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Channels")

local IMG = { "img", kinds.image }
local GREY, COLOUR = { r = 0, g = 0, b = 0, a = 1 }, { r = 0, g = 1, b = 2, a = 3 }

---Channel c of the result is channel `channels[c]` of `images[inputs[c] + 1]`.
---@param images gpuimg.Image[]
---@param inputs integer[]
---@param channels integer[]
---@return gpuimg.Image
local function gather(images, inputs, channels)
  local width, height, _, name = core.shape(images[1])
  local stored, unpacked = name == "bit" and "u8" or name, {}
  for i, img in ipairs(images) do
    unpacked[i] = core.cast(img, stored)
  end
  local parameters = { inputs = inputs, channels = channels }
  return core.cast(core.apply("gather", unpacked, parameters, width, height, #channels, stored), name)
end

---@param channel integer|string
---@param count integer
---@return integer
local function channel_index(channel, count)
  local index = (count <= 2 and GREY or COLOUR)[channel] or channel --[[@as integer]]
  if index < 0 or index >= count then
    errors.raise(
      "there is no channel %s: the image has %d, numbered from 0 to %d",
      errors.describe(channel),
      count,
      count - 1
    )
  end
  return index
end

local channel = kinds.either('an index or one of "r", "g", "b", "a"', kinds.offset, kinds.choice { "r", "g", "b", "a" })

local extract = define {
  name = "extract",
  arguments = {
    IMG,
    {
      "channel",
      kinds.either(channel.expects .. ", or a list of those", channel, kinds.list("", channel, 1, kinds.MAX_CHANNELS)),
    },
  },
  help = [[One channel, or a list of them in any order. Indices count from 0. In a grey image, with or without alpha,
    "r", "g" and "b" all name the grey.]],
  example = [[gi.noise(8, 8, {channels = 4}):extract{"b", "g", "r"}]],
  run = function(img, chosen)
    local count = img.channels
    if type(chosen) ~= "table" and count <= pixel.NARROW_CHANNELS then
      return core.pick(img, channel_index(chosen, count))
    end
    local indices, zeros = {}, {}
    for i, name in ipairs(type(chosen) == "table" and chosen or { chosen }) do
      indices[i], zeros[i] = channel_index(name, count), 0
    end
    local unchanged = #indices == count
    for i, index in ipairs(indices) do
      unchanged = unchanged and index == i - 1
    end
    if unchanged then
      return img
    elseif math.max(count, #indices) > pixel.NARROW_CHANNELS then
      return gather({ img }, zeros, indices)
    end
    local result = core.pick(img, indices[1])
    for i = 2, #indices do
      result = core.join(result, core.pick(img, indices[i]))
    end
    return result
  end,
}

define {
  name = "split",
  arguments = { IMG },
  returns = "gpuimg.Image ...",
  help = "Each channel as an image of its own.",
  example = [[local r, g, b = gi.noise(8, 8, {channels = 3}):split()]],
  run = function(img)
    local parts = {}
    for c = 1, img.channels do
      parts[c] = extract(img, c - 1)
    end
    return unpack(parts)
  end,
}

---@param parts gpuimg.Operand[]
---@return gpuimg.Type
local function merged_type(parts)
  local name, has_bit = nil, false
  for _, part in ipairs(parts) do
    local own = types.of(part)
    if own and own ~= "bit" and name and own ~= name then
      errors.raise("the images must have one type, got %s and %s; cast one of them", name, own)
    end
    name, has_bit = own ~= "bit" and own or name, has_bit or own == "bit"
  end
  if has_bit and name and not name:find("^u") then
    errors.raise("bit merges only with unsigned integers, got %s; cast it first", name)
  end
  return name or "bit"
end

---@param parts gpuimg.Image[]
---@return gpuimg.Image
local function concatenate(parts)
  local inputs, channels = {}, {}
  for i, part in ipairs(parts) do
    for c = 0, part.channels - 1 do
      inputs[#inputs + 1], channels[#channels + 1] = i - 1, c
    end
  end
  if #channels > kinds.MAX_CHANNELS then
    errors.raise("an image has at most %d channels, and these make %d", kinds.MAX_CHANNELS, #channels)
  elseif #channels > pixel.NARROW_CHANNELS and #parts > 1 then
    return gather(parts, inputs, channels)
  end
  local result = parts[1]
  for i = 2, #parts do
    result = core.join(result, parts[i])
  end
  return result
end

define {
  name = "merge",
  arguments = { { "...", kinds.operand, repeated = true } },
  help = [[Joins the channels of images of one size and type; a number makes a constant channel. Among unsigned
    integers, `bit` stands for all ones, so a mask makes an alpha channel.]],
  example = "local photo = gi.noise(8, 8, {channels = 3})\nlocal cutout = gi.merge(photo, photo:extract(1):gt(128))",
  run = function(...)
    local parts, first = { ... }, pixel.first_image(...)
    local name = merged_type(parts)
    for i, part in ipairs(parts) do
      if not types.of(part) then
        parts[i] = pixel.constant(first.width, first.height, name, part)
      elseif part.type ~= name then
        parts[i] = core.formula("all_ones_if", name, part)
      end
      pixel.check_same_size(first, parts[i], "the images")
    end
    return concatenate(parts)
  end,
}
