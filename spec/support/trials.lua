-- Property tests over types and shapes. Where kernels are compiled each new combination takes time, so only the first
-- few trials run there, unless GPUIMG_TEST_ALL is set.
local gi = require "gpuimg"
local plain = require "spec.support.plain"
local new_random = require "spec.support.random"

local trials = {}

function trials.count(few, many)
  local compiles_kernels = gi.device() == "cuda" or (os.getenv "GPUIMG_COMPILE_FOR" or "") ~= ""
  return compiles_kernels and not os.getenv "GPUIMG_TEST_ALL" and few or many
end

local WIDTHS, HEIGHTS = { 1, 2, 7, 16, 31, 33, 64, 67, 131 }, { 1, 2, 3, 5 }
local CHANNELS = { 1, 3, 1, 2, 4, 9, 1, 3, 8, 20 }

local Trial = {}
Trial.__index = Trial

-- A plain image of the trial's size.
function Trial:plain(type, channels, finite)
  return self.random:plain(self.width, self.height, channels or self.channels, type or self.type, finite)
end

-- What gpuimg gets for a plain image, half of the time a crop. Other values stay as they are.
function Trial:given(value)
  if type(value) ~= "table" or not value.width then
    return value
  end
  return self.random:integer(0, 1) == 0 and value:image() or self.random:cropped(value)
end

-- One of these, or a list of one for each channel.
function Trial:numbers(number)
  if self.random:integer(0, 1) == 0 then
    return number()
  end
  local list = {}
  for c = 1, self.channels do
    list[c] = number()
  end
  return list
end

-- An image of that type, with the trial's channels or one, or else numbers.
function Trial:operand(type, number)
  local choice = self.random:integer(1, 4)
  return choice <= 2 and self:plain(type, choice == 1 and 1 or nil) or self:numbers(number)
end

-- Checks gi[name] against reference[name] on these plain arguments.
function Trial:check(reference, name, ...)
  local arguments = {}
  for i, value in ipairs { ... } do
    arguments[i] = self:given(value)
    if type(value) == "table" and not value.width and not value[1] then
      arguments[i] = {}
      for _, option in ipairs { "mask", "base" } do
        arguments[i][option] = self:given(value[option])
      end
    end
  end
  plain.check(reference[name](...), gi[name](unpack(arguments)), ("%s in trial %d"):format(name, self.number))
end

-- Calls test(trial). The types come in turn, so nine trials see them all.
function trials.run(seed, few, many, test, types)
  types = types or plain.TYPES
  for number = 1, trials.count(few, many) do
    local random = new_random(1000 * seed + number)
    local trial = { number = number, random = random, type = types[(seed + number) % #types + 1] }
    trial.width, trial.height = random:pick(WIDTHS), random:pick(HEIGHTS)
    trial.channels = CHANNELS[(3 * seed + number) % #CHANNELS + 1]
    test(setmetatable(trial, Trial))
  end
end

-- Leaves blocks of every small size in the pool, full of set bits.
function trials.dirty_pool()
  local held, size = {}, 256
  while size < 2 ^ 19 do
    local ones = ("\255"):rep(size)
    for _ = 1, 3 do
      held[#held + 1] = gi.from_bytes(ones, size, 1)
    end
    size = size + 256 * math.ceil(size / 4096)
  end
  for _, img in ipairs(held) do
    img:free()
  end
end

return trials
