-- Stereo matching, on the sample pair repeated to size. The peers have other costs, so only their time counts.
local bench = require "bench"
local gi = require "gpuimg"

local SAMPLES = (arg[0]:match("^(.*)/") or ".") .. "/../samples/"
local ROAD, FULL_HD = { 1242, 375 }, { 1920, 1080 }

local function view(side)
  return function(width, height)
    local grey = gi.load(("%smotorcycle_%s.png"):format(SAMPLES, side)):gray()
    return grey:pad(0, 0, width, height, { border = "wrap" }):crop(0, 0, width, height)
  end
end

local function opencv(constructor)
  return { opencv = { setup = "matcher = cv2." .. constructor, "matcher.compute(left, right)", check = false } }
end

local function stereo(size, what, options, peers)
  bench.case {
    name = ("%s, %dx%d, %d disparities"):format(what, size[1], size[2], options.disparities),
    size = size,
    inputs = { { "left", view("left") }, { "right", view("right") } },
    run = function(left, right)
      return gi.stereo(left, right, options)
    end,
    peers = peers,
  }
end

local function semi_global(size, disparities, paths)
  local settings = "StereoSGBM_create(0, %d, 3, 72, 288, 1, 0, 5, 100, 1, cv2.STEREO_SGBM_MODE_%s)"
  local peers = disparities % 16 == 0 and opencv(settings:format(disparities, paths == 8 and "HH" or "HH4")) or nil
  stereo(size, ("sgm with %d paths"):format(paths), { disparities = disparities, paths = paths }, peers)
end

semi_global(ROAD, 128, 8)
semi_global(ROAD, 128, 4)
semi_global(ROAD, 64, 8)
semi_global({ 1237, 371 }, 100, 8)
semi_global(FULL_HD, 256, 8)
stereo(ROAD, "bm", { method = "bm", disparities = 128 }, opencv("StereoBM_create(128, 9)"))
stereo(FULL_HD, "bm", { method = "bm", disparities = 256 }, opencv("StereoBM_create(256, 9)"))
-- OpenCV has belief propagation only in builds with CUDA, so these have no peer.
for _, method in ipairs { "bp", "csbp" } do
  stereo(ROAD, method, { method = method, disparities = 128 })
  stereo({ 1237, 371 }, method, { method = method, disparities = 100 })
  stereo(FULL_HD, method, { method = method, disparities = 256 })
end

bench.case {
  name = "census, 9x7",
  inputs = { { "a", bench.noise("u8") } },
  run = gi.census,
}

for _, disparities in ipairs { 128, 100, 127, 16 } do
  bench.case {
    name = ("hamming_cost, 1920x1080, %d disparities"):format(disparities),
    size = FULL_HD,
    inputs = { { "left", bench.noise("u32") }, { "right", bench.noise("u32") } },
    run = function(left, right)
      return left:hamming_cost(right, { disparities = disparities })
    end,
  }
  bench.case {
    name = ("aggregate, 1242x375, %d disparities"):format(disparities),
    size = ROAD,
    inputs = { { "cost", bench.noise("u8", disparities) } },
    run = gi.aggregate,
  }
  bench.case {
    name = ("argmin, 1242x375, %d u16 channels"):format(disparities),
    size = ROAD,
    inputs = { { "sums", bench.noise("u16", disparities) } },
    run = gi.argmin,
    peers = { cupy = "sums.argmin(2)", torch = "sums.int().argmin(2)", numpy = "sums.argmin(2)" },
  }
end
