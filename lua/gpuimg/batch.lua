-- The loop of gi.batch: the script's thread takes the files in order, while errands decode the next
-- ones and encode what it saved. Both queues are bounded, in files and in bytes.
local Progress = require "gpuimg.progress"
local core = require "gpuimg.core"

---@class gpuimg.Queued
---@field errand userdata
---@field bytes number
---@field file integer An index into the batch's paths.

---@class gpuimg.Batch
---@field paths string[]
---@field process fun(img: gpuimg.Image, path: string): any
---@field on_error fun(path: string, message: string)
---@field most_files integer For each queue.
---@field most_bytes number
---@field loads gpuimg.Queued[]
---@field saves gpuimg.Queued[]
---@field requested integer The files whose loads have started.
---@field file integer The one that is being processed.
---@field results table<integer, any>
---@field failed table<integer, boolean>
---@field unreported [string, any][] Paths and messages.
---@field progress gpuimg.Progress
local Batch = {}
Batch.__index = Batch

---By depth; those up to core.batch_depth() are running. Weak, so that one that raised gives up its errands.
---@type gpuimg.Batch[]
local batches = setmetatable({}, { __mode = "v" })

---@param queue gpuimg.Queued[]
---@return boolean
function Batch:is_full(queue)
  local bytes = 0
  for _, queued in ipairs(queue) do
    bytes = bytes + queued.bytes
  end
  return #queue >= self.most_files or bytes >= self.most_bytes
end

function Batch:load_ahead()
  while self.requested < #self.paths and not self:is_full(self.loads) do
    self.requested = self.requested + 1
    local errand, bytes = core.load_ahead(self.paths[self.requested])
    table.insert(self.loads, { errand = errand, bytes = bytes, file = self.requested })
  end
end

-- Only a file's first failure counts. It is reported between files, never inside `process`.
---@param file integer
---@param message any
function Batch:fail(file, message)
  if self.failed[file] then
    return
  end
  self.failed[file] = true
  table.insert(self.unreported, { self.paths[file], message })
end

function Batch:report()
  while self.unreported[1] do
    self.progress:clear()
    self.on_error(unpack(table.remove(self.unreported, 1)))
  end
end

---@param all boolean Otherwise only those that are done, and as many more as makes room.
function Batch:finish_saves(all)
  while self.saves[1] and (all or self:is_full(self.saves) or core.is_done(self.saves[1].errand)) do
    local save = table.remove(self.saves, 1)
    local saved, message = core.finish_save(save.errand)
    if not saved then
      self:fail(save.file, message)
    end
  end
end

function Batch:take_file()
  self:load_ahead()
  local path = self.paths[self.file]
  local image, message = core.finish_load(table.remove(self.loads, 1).errand, path)
  self:load_ahead()
  if not image then
    return self:fail(self.file, message)
  end
  local processed, result = pcall(self.process, image, path)
  if not processed then
    return self:fail(self.file, result)
  end
  self.results[self.file] = result
end

function Batch:run()
  batches[core.batch_depth()] = self
  for file = 1, #self.paths do
    self.file = file
    self:take_file()
    self:finish_saves(false)
    self:report()
    self.progress:update(file)
  end
  self:finish_saves(true)
  self:report()
  self.progress:clear()
end

local batch = {}

-- Hands a save that core.save left running to the innermost batch.
---@param errand userdata
---@param bytes number
function batch.adopt_save(errand, bytes)
  local self = batches[core.batch_depth()]
  table.insert(self.saves, { errand = errand, bytes = bytes, file = self.file })
  self:finish_saves(false)
end

---@param paths string[]
---@param process fun(img: gpuimg.Image, path: string): any
---@param on_error fun(path: string, message: string)
---@return any[] results, string[] paths
function batch.run(paths, process, on_error)
  local threads, bytes, on_terminal = core.batch_settings()
  local self = setmetatable({
    paths = paths,
    process = process,
    on_error = on_error,
    most_files = threads + 2,
    most_bytes = bytes / 2,
    loads = {},
    saves = {},
    requested = 0,
    file = 0,
    results = {},
    failed = {},
    unreported = {},
    progress = Progress.new(#paths, on_terminal and core.batch_depth() == 0),
  }, Batch)
  core.run_batch(function()
    self:run()
  end)

  local results, result_paths = {}, {}
  for file, path in ipairs(paths) do
    if self.results[file] ~= nil and not self.failed[file] then
      results[#result_paths + 1], result_paths[#result_paths + 1] = self.results[file], path
    end
  end
  return results, result_paths
end

return batch
