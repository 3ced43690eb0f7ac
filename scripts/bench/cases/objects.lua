-- Labels, measurements, distance and watershed.
local bench = require "bench"
local gi = require "gpuimg"

-- Peers that take seconds an image are timed at this size.
local SMALL = { 1920, 1080 }

local function waves(width, height)
  local x, y = gi.coords(width, height)
  return (0.071 * x + 3 * (0.013 * y):sin()):sin() * (0.059 * y + 3 * (0.017 * x):sin()):sin()
end

local function blobs(width, height)
  return waves(width, height):gt(0.3)
end

local function labels(width, height)
  return (blobs(width, height):label())
end

local function grey(width, height, seed)
  return (100 * waves(width, height) + 20 * gi.noise(width, height, { type = "f32", seed = seed }) + 118):cast("u8")
end

local function seeds(width, height, seed)
  return gi.noise(width, height, { type = "u16", seed = seed }):lt(20)
end

local function noise(density)
  return function(width, height, seed)
    return gi.noise(width, height, { type = "f32", seed = seed }):lt(density)
  end
end

local function calling(name, ...)
  local arguments = { ... }
  return function(img)
    return gi[name](img, unpack(arguments))
  end
end

-- One case at the run's size with the `peers`, and one at a small size with the `slow_peers`.
local function case(name, inputs, run, fields)
  bench.case { name = name, inputs = inputs, run = run, peers = fields.peers, compared = fields.compared }
  if fields.slow_peers then
    name = name .. ", beside slow peers"
    bench.case { name = name, inputs = inputs, run = run, peers = fields.slow_peers, size = SMALL, on_host = true }
  end
end

local BLOBS, EIGHT = { { "a", blobs } }, "np.ones((3, 3), bool)"

case("label, blobs", BLOBS, calling "label", {
  peers = {
    cupy = ("ndimage.label(a, %s, output=out); out"):format(EIGHT),
    npp = {
      setup = [[
        needed = ctypes.c_int()
        nppi.LabelMarkersUFGetBufferSize_32u_C1R(npp.size(a), ctypes.byref(needed))
        scratch = cp.empty(needed.value, 'u1')]],
      "nppi.LabelMarkersUF_8u32u_C1R(a, out, npp.size(a), 0, scratch)",
      check = false, -- It leaves gaps between the numbers.
    },
    opencv = { "cv2.connectedComponents(a, out, 8)[1]", check = false }, -- It numbers in another order.
  },
})

case("distance, blobs", BLOBS, calling "distance", {
  peers = {
    npp = {
      setup = [[
        needed = ctypes.c_size_t()
        nppi.DistanceTransformPBAGetBufferSize(npp.size(a), ctypes.byref(needed))
        scratch = cp.empty(needed.value, 'u1')]],
      "nppi.DistanceTransformPBA_8u32f_C1R(a, 0, 0, None, 0, None, 0, None, 0, out, npp.size(a), scratch)",
      tolerance = 1e-4,
    },
    cupy = { "ndimage.distance_transform_edt(a, float64_distances=False)", tolerance = 1e-4 },
    opencv = { "cv2.distanceTransform(a, cv2.DIST_L2, cv2.DIST_MASK_PRECISE, out)", tolerance = 1e-4 },
  },
})

local function field(name)
  return function(records)
    local values = {}
    for i, record in ipairs(records) do
      values[i] = record[name]
    end
    return values
  end
end

-- CuPy's ndimage.center_of_mass takes the labels one by one; bincount is its quick route. It finds no boxes.
case("regions, blobs", BLOBS, calling "regions", {
  compared = field "area",
  peers = {
    cupy = ([[
      on = cp.flatnonzero(a)
      own = ndimage.label(a, %s)[0].ravel()[on]
      cp.bincount(own, on %% a.shape[1]), cp.bincount(own, on // a.shape[1])
      cp.bincount(own)[1:] ]]):format(EIGHT),
    opencv = { "cv2.connectedComponentsWithStats(a, connectivity=8)", check = false },
  },
})

case("regions with intensity, blobs", { { "a", labels }, { "b", grey } }, function(a, b)
  return a:regions { intensity = b }
end, {
  compared = field "mean",
  peers = {
    cupy = [[
      on = cp.flatnonzero(a)
      own = a.ravel()[on]
      (cp.bincount(own, b.ravel()[on]) / cp.bincount(own))[1:] ]],
  },
})

case("remove_small, blobs", BLOBS, calling("remove_small", 900), {
  peers = {
    cupy = ([[
      found = ndimage.label(a, %s)[0]
      (cp.bincount(found.ravel()) >= 900)[found] & a]]):format(EIGHT),
    opencv = [[
      _, found, stats, _ = cv2.connectedComponentsWithStats(a, connectivity=8)
      (stats[:, cv2.CC_STAT_AREA] >= 900)[found] & a]],
  },
})

case("remove_small, labels", { { "a", labels } }, calling("remove_small", 900), {
  peers = { cupy = "(cp.bincount(a.ravel()) >= 900)[a] * a", numpy = "(np.bincount(a.ravel()) >= 900)[a] * a" },
})

case("clear_border, blobs", BLOBS, calling "clear_border", {
  slow_peers = { skimage = "skimage.segmentation.clear_border(a)" },
})

case("fill_holes, blobs", BLOBS, calling "fill_holes", {
  slow_peers = { cupy = "ndimage.binary_fill_holes(a)", scipy = "ndimage.binary_fill_holes(a)" },
})

local PROPAGATED = "ndimage.binary_propagation(b & a, ndimage.generate_binary_structure(2, 2), a)"
case("reconstruct, blobs", { { "b", seeds }, { "a", blobs } }, gi.reconstruct, {
  slow_peers = { cupy = PROPAGATED, scipy = PROPAGATED },
})

local function lowered(width, height, seed)
  return (grey(width, height, seed) - 30):cast("u8")
end

case("reconstruct, u8", { { "b", lowered }, { "a", grey } }, gi.reconstruct, {
  slow_peers = { skimage = "skimage.morphology.reconstruction(np.minimum(a, b), a)" },
})

case("thin, blobs", BLOBS, calling "thin", { slow_peers = { skimage = "skimage.morphology.thin(a)" } })

local function solid(width, height)
  return gi.new(width, height, { type = "bit", fill = 1 })
end

bench.case { name = "thin, one solid object", inputs = { { "a", solid } }, run = gi.thin, size = SMALL }

case("local_maxima(5), u8", { { "a", grey } }, calling("local_maxima", { radius = 5 }), {
  peers = {
    cupy = "(a == ndimage.maximum_filter(a, 11, mode='nearest')) & (a > a.min())",
    opencv = "(a == cv2.dilate(a, np.ones((11, 11), 'u1'))) & (a > a.min())",
  },
})

local function depths(width, height)
  return -blobs(width, height):distance()
end

local function peaks(width, height)
  return (blobs(width, height):distance():local_maxima({ radius = 7 }):label())
end

case("watershed, blobs", { { "a", depths }, { "b", peaks }, { "c", blobs } }, function(a, b, c)
  return a:watershed(b, { mask = c })
end, {
  slow_peers = { skimage = { "skimage.segmentation.watershed(a, b, 2, mask=c)", outliers = 0.01 } },
})

case("watershed, u8", { { "a", grey }, { "b", peaks } }, gi.watershed, {
  slow_peers = { skimage = { "skimage.segmentation.watershed(a, b, 2)", check = false } }, -- Ties abound.
})

local HARD_SHAPES = {
  {
    "spiral",
    function(width, height)
      local x, y = gi.coords(width, height)
      local ring = (x + 2 * x:lt(y)):minimum(y):minimum(width - 1 - x):minimum(height - 1 - y)
      return (ring % 2):eq(0)
    end,
  },
  {
    "checkerboard",
    function(width, height)
      local x, y = gi.coords(width, height)
      return ((x + y) % 2):eq(0)
    end,
  },
  { "50% noise", noise(0.5) },
  { "60% noise", noise(0.6) },
  { "all on", noise(1) },
  { "all off", noise(0) },
}

for _, shape in ipairs(HARD_SHAPES) do
  local name, mask = "hard shape: " .. shape[1], { "a", shape[2] }
  for _, op in ipairs { "label", "fill_holes", "distance" } do
    case(("%s, %s"):format(op, name), { mask }, calling(op), {})
  end
  case("reconstruct, " .. name, { { "b", seeds }, mask }, gi.reconstruct, {})
end
