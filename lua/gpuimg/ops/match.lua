-- Finding the nearest binary descriptors.
local core = require "gpuimg.core"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local types = require "gpuimg.types"
local define = require("gpuimg.define").family("Hamming and stereo")

local MAX_BYTES = 4096

local descriptors = kinds.image_with("a u8 or bit image with a descriptor in each row", function(_, name)
  return name == "u8" or name == "bit"
end)

---@param img gpuimg.Image
---@return integer
local function row_bits(img)
  return img.width * img.channels * types.info[img.type].bits
end

define {
  name = "match",
  arguments = { { "query", descriptors }, { "train", descriptors } },
  options = { { "k", kinds.integer(1, kinds.MAX_EXTENT / 2), default = 1 } },
  returns = "gpuimg.Image, gpuimg.Image",
  help = [[The `k` rows of `train` that are nearest to each row of `query` by Hamming distance, exactly: their `i32`
    indices and their `u16` distances, `k` wide, nearest first, the lowest index on ties. A row is a descriptor of up to
    4096 bytes, or as many bits in a `bit` image.]],
  example = [[
local train = gi.noise(32, 1000)
local rows, distances = gi.match(train:crop(0, 40, 32, 5), train, {k = 2})
print(rows:get(0, 0), distances:get(0, 0), distances:get(1, 0))]],
  run = function(query, train, options)
    local bits = row_bits(query)
    if query.type ~= train.type or bits ~= row_bits(train) then
      errors.raise("the query and train rows must have one type and length, got %s and %s", query, train)
    elseif bits > 8 * MAX_BYTES then
      errors.raise("a descriptor may have at most %d bytes, got %.0f", MAX_BYTES, math.ceil(bits / 8))
    elseif options.k > train.height then
      errors.raise("option 'k' must be at most the number of train rows, %d, got %d", train.height, options.k)
    end
    local matches = core.apply("match", { query, train }, {}, options.k, query.height, 2, "i32")
    return matches:extract(0), matches:extract(1):cast("u16")
  end,
}
