-- Arithmetic, colour and users' own kernels.
local bench = require "bench"

local GREY, RGB, FLOATS = { "a", bench.noise("u8") }, { "a", bench.noise("u8", 3) }, { "a", bench.noise("f32") }

bench.case {
  name = "(a + b):cast, u8 RGB",
  inputs = { RGB, { "b", bench.noise("u8", 3) } },
  run = function(a, b)
    return (a + b):cast("u8")
  end,
  peers = {
    npp = "nppi.Add_8u_C3RSfs(a, b, out, npp.size(a), 0)",
    torch = "(a.short() + b).clamp(max=255).byte()",
    opencv = "cv2.add(a, b, dst=out)",
  },
}

bench.case {
  name = "gray, u8 RGB",
  inputs = { RGB },
  run = function(a)
    return a:gray()
  end,
  peers = {
    npp = { "nppi.RGBToGray_8u_C3C1R(a, out, npp.size(a))", tolerance = 1 },
    opencv = "cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, dst=out)",
  },
}

-- NPP's hue and chroma have other scales. OpenCV has Cr before Cb, and its Lab of bytes comes from coarse tables.
for _, op in ipairs {
  { "rgb", "hsv", "RGB2HSV", npp = "RGBToHSV" },
  { "hsv", "rgb", "HSV2RGB", npp = "HSVToRGB" },
  { "rgb", "ycbcr", "RGB2YCrCb", npp = "RGBToYCbCr", compared = "result[..., [0, 2, 1]]" },
  { "ycbcr", "rgb", "YCrCb2RGB", npp = "YCbCrToRGB", setup = "a = np.ascontiguousarray(a[..., [0, 2, 1]])" },
  { "rgb", "lab", "RGB2Lab", npp = "BGRToLab", outliers = 0.001 },
  { "lab", "rgb", "Lab2RGB", npp = "LabToBGR", outliers = 0.001 },
} do
  bench.case {
    name = ("convert %s to %s, u8"):format(op[1], op[2]),
    inputs = { RGB },
    run = function(a)
      return a:convert(op[1], op[2])
    end,
    tolerance = 1,
    outliers = op.outliers,
    peers = {
      npp = { ("nppi.%s_8u_C3R(a, out, npp.size(a))"):format(op.npp), check = false },
      opencv = { ("cv2.cvtColor(a, cv2.COLOR_%s, dst=out)"):format(op[3]), setup = op.setup, compared = op.compared },
    },
  }
end

local levels = {}
for v = 0, 255 do
  levels[v + 1] = v * 37 % 256
end

bench.case {
  name = "lut, u8",
  inputs = { GREY },
  run = function(a)
    return a:lut(levels)
  end,
  peers = {
    npp = {
      "nppi.LUTPalette_8u_C1R(a, out, npp.size(a), levels, 8)",
      setup = "levels = cp.arange(256, dtype='u1') * 37",
    },
    opencv = { "cv2.LUT(a, levels, dst=out)", setup = "levels = np.arange(256, dtype='u1') * 37" },
  },
}

bench.case {
  name = "flip x, u8 RGB",
  inputs = { RGB },
  run = function(a)
    return a:flip("x")
  end,
  peers = { npp = "nppi.Mirror_8u_C3R(a, out, npp.size(a), 1)", opencv = "cv2.flip(a, 1, dst=out)" },
}

---The sum over a square of weight(dx, dy) times the pixel there; of the pixel alone where there is no weight.
local function stencil(img, radius, border, weight)
  local sum
  for dy = -radius, radius do
    for dx = -radius, radius do
      local tap = img:shift(-dx, -dy, { border = border })
      tap = weight and tap * weight(dx, dy) or tap
      sum = sum and sum + tap or tap
    end
  end
  return sum
end

for _, type in ipairs { "bit", "u8" } do
  bench.case {
    name = "Life from shifts, " .. type,
    inputs = {
      {
        "a",
        function(...)
          return bench.noise("bit")(...):cast(type)
        end,
      },
    },
    run = function(cells)
      local neighbours = stencil(cells, 1, "wrap") - cells
      return neighbours:eq(3):bor(neighbours:eq(2):band(cells:cast("bit"))):cast(type)
    end,
    peers = {
      torch = [[
        n = sum(a.roll((dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1)) - a
        ((n == 3) | (n == 2) & (a != 0)).byte()]],
      opencv = [[
        n = cv2.boxFilter(cv2.copyMakeBorder(a, 1, 1, 1, 1, cv2.BORDER_WRAP), -1, (3, 3), normalize=False)[1:-1, 1:-1]
        ((n - a) | a) == 3]],
    },
  }
end

local function weight(dx, dy)
  return (5 * dy + dx + 13) / 512
end

for _, types in ipairs { { "f32", "f32" }, { "u8", "f32" }, { "u8", "u8" } } do
  local weights = "weights = %s.arange(1, 26, dtype='f').reshape(5, 5) / 512"
  bench.case {
    name = ("5x5 stencil from shifts, %s to %s"):format(unpack(types)),
    inputs = { types[1] == "u8" and GREY or FLOATS },
    run = function(a)
      return stencil(a, 2, "replicate", weight):cast(types[2])
    end,
    tolerance = types[2] == "u8" and 1 or 1e-4,
    peers = {
      cupy = { "ndimage.correlate(a, weights, out, 'nearest')", setup = weights:format("cp") },
      opencv = {
        "cv2.filter2D(a, -1 if out.itemsize == 1 else cv2.CV_32F, weights, out, borderType=cv2.BORDER_REPLICATE)",
        setup = weights:format("np"),
      },
    },
  }
end
