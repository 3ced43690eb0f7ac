-- Finds the pictures that are copies of one another, also after resizing, recompressing or a change of brightness.
-- Usage: gpuimg scripts/near-duplicates.lua "photos/**/*.{jpg,png}" [percent of bits that may differ, 15]
-- Prints each group's paths, with an empty line between groups.
local gi = require "gpuimg"

local USAGE = "usage: gpuimg near-duplicates.lua PATTERN [PERCENT]"
local pattern, percent = assert(arg[1], USAGE), assert(tonumber(arg[2] or 15), USAGE)
local SIDE, NEIGHBOURS = 16, 16

-- Two bits for each cell of a thumbnail: whether it is brighter than the next one across, and the next one down.
local function fingerprint(img)
  local small = img:gray():cast("f32"):resize(SIDE + 1, SIDE + 1)
  local cells = small:crop(0, 0, SIDE, SIDE)
  return gi.merge(cells:gt(small:crop(1, 0, SIDE, SIDE)), cells:gt(small:crop(0, 1, SIDE, SIDE))):to_bytes()
end

local fingerprints, paths = gi.batch(pattern, fingerprint, {
  shard = false,
  on_error = function(_, message)
    io.stderr:write("skipped ", tostring(message), "\n")
  end,
})
assert(#paths > 0, "no picture could be read")

local all = gi.from_bytes(table.concat(fingerprints), 2 * SIDE * SIDE, #paths, { type = "bit" })
local rows, distances = gi.match(all, all, { k = math.min(NEIGHBOURS, #paths) })
rows, distances = rows:to_table(), distances:to_table()

-- Each picture points to an earlier one of its group, and the first to nothing.
local earlier = {}
local function first_of(i)
  while earlier[i] do
    i = earlier[i]
  end
  return i
end

-- A picture need not be its own first match, since an earlier copy wins the tie. So every match is looked at.
for i = 1, #paths do
  for n, row in ipairs(rows[i]) do
    local own, other = first_of(i), first_of(row + 1)
    if own ~= other and distances[i][n] <= all.width * percent / 100 then
      earlier[math.max(own, other)] = math.min(own, other)
    end
  end
end

local groups, gap = {}, ""
for i, path in ipairs(paths) do
  groups[i] = {}
  table.insert(groups[first_of(i)], path)
end
for _, group in ipairs(groups) do
  if #group > 1 then
    print(gap .. table.concat(group, "\n"))
    gap = "\n"
  end
end
