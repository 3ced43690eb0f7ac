-- The colour maps of `colorize`.
local palettes = {}

palettes.names = { "turbo", "viridis", "gray", "labels" }
palettes.COLOURS, palettes.BLACK = 256, 256

-- Evenly spaced colours, between which a map runs straight. Turbo is by Anton Mikhailov (Google, Apache 2.0), and
-- viridis by Nathaniel Smith, Stefan van der Walt and Eric Firing (CC0).
local KNOTS = {
  gray = "000000 ffffff",
  turbo = [[30123b 36215f 3b2f80 3f3e9c 424bb5 4559cb 4666dd 4773eb 4680f6 458cfd 4099ff 38a5fb 2fb2f4
    27bee9 1fc9dd 1ad4d0 18ddc2 1ae4b6 22ebaa 2ff19b 3ff68a 52fa7a 65fd69 79fe59 8bff4b 9cfe40
    a9fb39 b7f735 c3f134 d0ea34 dbe236 e5d938 eecf3a f5c53a faba39 fdae35 fea130 fe932a fc8423
    f9751d f46617 ef5811 e84b0c e14109 d83706 ce2d04 c32503 b71d02 a91601 9b0f01 8b0902 7a0403]],
  viridis = [[440154 46085c 471063 481769 481d6f 482475 472a7a 46307e 453781 433d84 414287 3f4889 3d4e8a
    3a538b 38598c 355e8d 33638d 31688e 2e6d8e 2c718e 2a768e 297b8e 27808e 25848e 23898e 218e8d
    20928c 1f978b 1e9c89 1fa188 21a585 24aa83 28ae80 2eb37c 35b779 3dbc74 46c06f 50c46a 5ac864
    65cb5e 70cf57 7cd250 89d548 95d840 a2da37 b0dd2f bddf26 cae11f d8e219 e5e419 f1e51d fde725]],
}

---@param knots string
---@return fun(i: integer, c: integer): number
local function through(knots)
  local samples = {}
  for byte in knots:gmatch("%x%x") do
    samples[#samples + 1] = tonumber(byte, 16)
  end
  return function(i, c)
    local position = i * (#samples / 3 - 1) / (palettes.COLOURS - 1)
    local before, after = samples[3 * math.floor(position) + c + 1], samples[3 * math.ceil(position) + c + 1]
    return before + (after - before) * (position % 1)
  end
end

---Steps of the golden angle keep the hues of nearby labels apart.
---@param i integer
---@param c integer
---@return number
local function label_colour(i, c)
  local brightness = ({ 1, 0.85, 0.7 })[i % 3 + 1]
  return brightness * (150 + 105 * math.cos(2 * math.pi * (i * 0.381966 - c / 3)))
end

---@type table<string, string>
local made = {}

---The map's colours, then black, as packed RGB.
---@param name string
---@return string
function palettes.bytes(name)
  if not made[name] then
    local sample, bytes = KNOTS[name] and through(KNOTS[name]) or label_colour, {}
    for i = 0, 3 * palettes.COLOURS - 1 do
      bytes[i + 1] = math.floor(sample(math.floor(i / 3), i % 3) + 0.5)
    end
    made[name] = string.char(unpack(bytes)) .. "\0\0\0"
  end
  return made[name]
end

return palettes
