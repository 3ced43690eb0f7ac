local bit = require "bit"
local files = require "spec.support.files"
local gi = require "gpuimg"
local plain = require "spec.support.plain"
local seeded = require "spec.support.random"

local BITS_SET = { [0] = 0 }
for byte = 1, 255 do
  BITS_SET[byte] = BITS_SET[math.floor(byte / 2)] + byte % 2
end

-- Sorts all the train rows for each query.
local function check(query, train, k)
  local own, other, length = query:to_bytes(), train:to_bytes(), query.width * query.channels
  local sorted = {}
  for q = 0, query.height - 1 do
    local keys = {}
    for t = 0, train.height - 1 do
      local distance = 0
      for i = 1, length do
        distance = distance + BITS_SET[bit.bxor(own:byte(q * length + i), other:byte(t * length + i))]
      end
      keys[t + 1] = distance * train.height + t
    end
    table.sort(keys)
    sorted[q] = keys
  end
  local rows, distances = gi.match(query, train, { k = k })
  local context = ("%s in %s, k = %d"):format(query, train, k)
  local expected_rows = plain.new(k, query.height, 1, "i32", function(x, y)
    return sorted[y][x + 1] % train.height
  end)
  local expected_distances = plain.new(k, query.height, 1, "u16", function(x, y)
    return math.floor(sorted[y][x + 1] / train.height)
  end)
  plain.check(expected_rows, rows, context)
  plain.check(expected_distances, distances, context)
end

local function check_noise(bytes, queries, rows, k)
  check(gi.noise(bytes, queries, { seed = rows }), gi.noise(bytes, rows, { seed = rows + 1 }), k)
end

describe("match", function()
  it("gives the nearest first, and the lowest index on ties", function()
    local rows, distances = gi.match(gi.from_table { { 1 } }, gi.from_table { { 7 }, { 3 }, { 1 }, { 0 } }, { k = 4 })
    assert.same({ { 2, 1, 3, 0 } }, rows:to_table())
    assert.same({ { 0, 1, 1, 2 } }, distances:to_table())
    assert.same({ { 1 } }, gi.match(gi.from_table { { 1 } }, gi.from_table { { 7 }, { 3 }, { 0 } }):to_table())
  end)

  it("equals the reference for descriptors of any length", function()
    local random = seeded(1)
    for _, bytes in ipairs { 1, 7, 16, 31, 32, 33, 61, 64, 65, 200, 513 } do
      check_noise(bytes, random:integer(1, 16), random:integer(30, 200), random:integer(1, 3))
      check_noise(bytes, random:integer(17, 70), random:integer(30, 100), random:integer(1, 3))
    end
    check_noise(4096, 3, 41, 2)
  end)

  it("takes any k up to the number of train rows", function()
    for _, k in ipairs { 1, 2, 31, 33, 87, 88, 500, 701 } do
      check_noise(4, 5, 701, k)
    end
    check_noise(32, 1, 1, 1)
  end)

  it("takes few queries among many rows, and many among few", function()
    check_noise(8, 1, 70001, 3)
    check_noise(8, 2, 20011, 300)
    check_noise(8, 3001, 21, 2)
  end)

  it("finds known rows in a search that is large enough to fill a GPU", function()
    local train = gi.noise(32, 100003)
    local query = train:crop(0, 98700, 32, 1303):bxor(1)
    local rows, distances = gi.match(query, train)
    assert.is_true(rows:equals((select(2, gi.coords(1, 1303)) + 98700):cast("i32")))
    assert.equal(1303, distances:eq(32):count())
  end)

  it("keeps ties in order where nearly all distances are equal", function()
    local train = gi.noise(2, 5000):band(1)
    check(gi.noise(2, 4):band(3), train, 70)
    check(gi.new(32, 20), gi.new(32, 999, { fill = 255 }), 5)
  end)

  it("finds the best in the last row, and several in neighbouring rows", function()
    local query = gi.noise(32, 1, { seed = 9 })
    local train = gi.noise(32, 3001):paste(query, 0, 3000)
    for y = 1000, 1003 do
      train = train:paste(query:crop(0, 0, y - 975, 1), 0, y):eval()
    end
    check(query, train, 5)
  end)

  it("tells distances apart at both ends of their range", function()
    local rows, distances = gi.match(gi.new(4096, 2), gi.new(4096, 20, { fill = 255 }))
    assert.same({ 0, 32768 }, { rows:get(0, 1), distances:get(0, 1) })
    for _, fill in ipairs { 0, 255 } do
      local query = gi.new(4096, 1, { fill = fill })
      check(
        query,
        gi.new(4096, 30, { fill = 255 - fill }):paste(gi.new(1, 1, { fill = math.abs(254 - fill) }), 9, 21),
        1
      )
      check(query, gi.new(4096, 30, { fill = fill }):paste(gi.new(1, 21, { fill = math.abs(fill - 1) }), 9, 0), 1)
    end
  end)

  it("takes crops, channels and bits, and ignores what lies between rows", function()
    local random = seeded(2)
    check(gi.noise(40, 30):crop(3, 1, 21, 19), gi.noise(7, 90, { channels = 3, seed = 1 }):bnot(), 2)
    for _, bits in ipairs { 1, 77, 256, 300 } do
      check(random:plain(bits, 5, 1, "bit"):image():bnot(), random:plain(bits, 60, 1, "bit"):image(), 3)
    end
  end)

  it("does not store the distances of all pairs", function()
    local script = [[
      local gi = require "gpuimg"
      local all = gi.noise(8, 1500)
      print("row " .. gi.match(all, all):get(0, 1499) .. ".")]]
    assert.equal("row 1499.\n", (files.run(script, "--memory-limit 1M")))
  end)

  it("refuses what is not two sets of descriptors", function()
    for message, arguments in pairs {
      ["'query' must be a u8 or bit image"] = { gi.new(8, 2, { type = "f32" }), gi.new(32, 2) },
      ["one type and length"] = { gi.new(32, 2), gi.new(31, 2) },
      ["at most 4096 bytes, got 4097"] = { gi.new(4097, 2), gi.new(4097, 2) },
      ["at most the number of train rows, 2, got 3"] = { gi.new(32, 5), gi.new(32, 2), { k = 3 } },
      ["'k' must be a whole number from 1"] = { gi.new(32, 5), gi.new(32, 2), { k = 0 } },
    } do
      assert.error_matches(function()
        gi.match(unpack(arguments))
      end, message)
    end
  end)
end)
