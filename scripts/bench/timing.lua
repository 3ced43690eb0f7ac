-- One way of timing, for gpuimg and its peers alike.
local ffi = require "ffi"
local gi = require "gpuimg"

local timing = {}

local WARM_ROUNDS, WARM_SECONDS, BATCHES, BATCH_SECONDS, ENOUGH_SECONDS = 40, 0.3, 7, 0.02, 0.5
local GPU_COPY_BYTES, CPU_COPY_BYTES = 2 ^ 28, 2 ^ 26

---Scales the time spent on each measurement.
timing.patience = 1

---Seconds a call: the median of several batches, once kernels are compiled and memory pools are full.
---@param batch fun(rounds: integer): number Runs that many calls, waits, and returns the seconds.
---@return number
function timing.measure(batch)
  batch(1)
  local each = batch(1)
  local rounds = math.min(WARM_ROUNDS, math.floor(timing.patience * WARM_SECONDS / each))
  each = rounds > 0 and batch(rounds) / rounds or each
  rounds = math.ceil(timing.patience * BATCH_SECONDS / each)
  local times, spent = {}, 0
  while #times < BATCHES and spent < timing.patience * ENOUGH_SECONDS do
    local seconds = batch(rounds)
    times[#times + 1], spent = seconds / rounds, spent + seconds
  end
  table.sort(times)
  return times[math.ceil(#times / 2)]
end

---@param call fun()
---@param wait fun()
---@return number
function timing.of(call, wait)
  return timing.measure(function(rounds)
    local start = gi.clock()
    for _ = 1, rounds do
      call()
    end
    wait()
    return gi.clock() - start
  end)
end

ffi.cdef [[
int cuMemAlloc_v2(uint64_t *, size_t);
int cuMemFree_v2(uint64_t);
int cuMemcpyDtoDAsync_v2(uint64_t, uint64_t, size_t, void *);
int cuCtxSynchronize(void);
]]

---@return number
local function driver_copy_rate()
  local cuda, memory = ffi.load("libcuda.so.1"), ffi.new("uint64_t[1]")
  assert(cuda.cuMemAlloc_v2(memory, 2 * GPU_COPY_BYTES) == 0, "no GPU memory to measure the copy rate in")
  local seconds = timing.of(function()
    assert(cuda.cuMemcpyDtoDAsync_v2(memory[0], memory[0] + GPU_COPY_BYTES, GPU_COPY_BYTES, nil) == 0)
  end, cuda.cuCtxSynchronize)
  cuda.cuMemFree_v2(memory[0])
  return 2 * GPU_COPY_BYTES / seconds
end

---@return number
local function kernel_copy_rate()
  local from = gi.new(2 ^ 14, GPU_COPY_BYTES / 2 ^ 14, { fill = 1 }):eval()
  local seconds = timing.of(function()
    from:bnot():eval():free()
  end, gi.sync)
  from:free()
  return 2 * GPU_COPY_BYTES / seconds
end

---The better of one memcpy and the threads' copy into an image.
---@return number
local function host_copy_rate()
  local from, to = ffi.new("uint8_t[?]", CPU_COPY_BYTES, 1), ffi.new("uint8_t[?]", CPU_COPY_BYTES)
  local alone = timing.of(function()
    ffi.copy(to, from, CPU_COPY_BYTES)
  end, gi.sync)
  local threaded = timing.of(function()
    gi.from_bytes(from, CPU_COPY_BYTES / 1024, 1024):free()
  end, gi.sync)
  return 2 * CPU_COPY_BYTES / math.min(alone, threaded)
end

---Bytes a second, those read and those written together.
---@return number
function timing.copy_rate()
  -- The driver may hand its copy to a copy engine, which is far slower than the memory.
  return gi.device() == "cuda" and math.max(driver_copy_rate(), kernel_copy_rate()) or host_copy_rate()
end

return timing
