-- Loading and saving, one file or many.
local batch = require "gpuimg.batch"
local core = require "gpuimg.core"
local csv_text = require "gpuimg.csv"
local errors = require "gpuimg.errors"
local kinds = require "gpuimg.kinds"
local define = require("gpuimg.define").family("Files")

local PATH = { "path", kinds.path }

define {
  name = "load",
  arguments = { PATH },
  options = {
    { "page", kinds.position, default = 0 },
    { "palette", kinds.choice { "expand", "index" }, default = "expand" },
  },
  help = [[Reads a PNG, JPEG, TIFF, PNM, PFM or NPY file, told by its content. Samples are as stored, with 16 bits and
    alpha kept; under 8 bits they are scaled to 0..255. The picture is turned upright. Pages count from 0.]],
  example = 'local path = os.tmpname() .. ".png"\ngi.noise(64, 64):save(path)\nprint(gi.load(path))',
  run = function(path, options)
    return core.load(path, options.page, options.palette == "index")
  end,
}

define {
  name = "pages",
  arguments = { PATH },
  returns = "integer",
  help = "The number of pages in a TIFF file, and 1 for other formats.",
  example = 'local path = os.tmpname() .. ".tif"\ngi.noise(64, 64):save(path)\nprint(gi.pages(path))',
  run = core.pages,
}

local compression_kind = kinds.either(
  'a level from 0 to 9, "none", "deflate", "lzw" or "packbits"',
  kinds.integer(0, 9),
  kinds.choice { "none", "deflate", "lzw", "packbits" }
)

define {
  name = "save",
  arguments = { { "img", kinds.image }, PATH },
  options = {
    { "quality", kinds.integer(1, 100) },
    { "compression", compression_kind },
    { "metadata_from", kinds.path },
  },
  returns = "",
  help = [[Writes .png, .jpg, .tif, .pbm, .pgm, .ppm, .pnm, .pam, .pfm or .npy, whole or not at all, and makes missing
    folders. `quality` is for JPEG (95 by default), `compression` for PNG and TIFF. `metadata_from` copies resolution
    and GeoTIFF position from a file of the same size.]],
  example = [[gi.noise(64, 64):save(os.tmpname() .. ".jpg", {quality = 80})]],
  run = function(img, path, options)
    local compression, level = options.compression, nil
    if type(compression) == "number" then
      compression, level = compression == 0 and "none" or "deflate", compression
    end
    local errand, bytes = core.save(img, path, options.quality, compression, level, options.metadata_from)
    if errand then
      batch.adopt_save(errand, bytes)
    end
  end,
}

define {
  name = "save_csv",
  arguments = { PATH, { "records", kinds.list("a list of tables", kinds.table, 0, math.huge) } },
  options = { { "columns", kinds.list("a list of names", kinds.string, 1, math.huge) } },
  returns = "",
  help = [[Writes a header and a line for each record. Columns default to the order of `regions`, then alphabetical.
    NaN and nil are empty, and text that looks like a formula stays text.]],
  example = [[gi.save_csv("/dev/stdout", {{file = "a.png", area = 12}, {file = "b.png", area = 7}})]],
  run = function(path, records, options)
    core.write_file(path, csv_text(records, options.columns))
  end,
}

define {
  name = "glob",
  arguments = { { "pattern", kinds.path } },
  returns = "string[]",
  help = [[The paths that match, in natural order: 2.png before 10.png. A pattern may hold `*`, `?`, `[a-z]`,
    `{png,jpg}`, a leading `~`, and `**/` for any depth of folders.]],
  example = [[print(#gi.glob("scans/*.{png,tif}"))]],
  run = core.glob,
}

---@param paths string[]
---@return string[]
local function own_share(paths)
  local index, count = core.shard()
  local share = {}
  for i = index + 1, #paths, count do
    share[#share + 1] = paths[i]
  end
  return share
end

local paths_kind = kinds.list("a list of paths", kinds.path, 0, math.huge)

define {
  name = "batch",
  arguments = {
    { "paths", kinds.either("a pattern or a list of paths", kinds.path, paths_kind) },
    { "process", kinds.callback },
  },
  options = { { "on_error", kinds.callback }, { "shard", kinds.boolean } },
  returns = "any[], string[]",
  help = [[Calls `process(img, path)` for each file in order, while all cores decode ahead and encode behind. Returns
    the results that are not nil, and their paths. A file that fails is reported and the rest go on; at the end it
    raises, unless `on_error(path, message)` is given. Under `--shard` it takes its share, unless `shard` is false.]],
  example = [[
local corners, paths = gi.batch(gi.glob("scans/*.png"), function(img, path)
  img:bnot():save("negatives/" .. path)
  return img:get(0, 0)
end)]],
  run = function(given, process, options)
    local paths = type(given) == "string" and core.glob(given) or given
    if #paths == 0 and type(given) == "string" then
      errors.raise('no file matches "%s"', given)
    end
    -- A batch inside another already runs on one shard only.
    if options.shard or options.shard == nil and core.batch_depth() == 0 then
      paths = own_share(paths)
    end
    local failures = {}
    local results, result_paths = batch.run(paths, process, options.on_error or function(path, message)
      local text = tostring(message)
      failures[#failures + 1] = text:sub(1, #path) == path and text or path .. ": " .. text
      io.stdout:flush()
      io.stderr:write("gpuimg: ", failures[#failures], "\n")
    end)
    if #failures > 0 then
      errors.raise("%d of %d files failed, first %s", #failures, #paths, failures[1])
    end
    return results, result_paths
  end,
}

define {
  name = "shard",
  arguments = {},
  returns = "integer, integer",
  help = "The I and N of `--shard`: 0 and 1 without it.",
  example = [[print(("counts-%d-of-%d.csv"):format(gi.shard()))]],
  run = core.shard,
}
