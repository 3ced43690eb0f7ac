-- NPP's route for each of the sweep's calls that it has.
local bench = require "bench"

local npp_calls = {}

local SETUP = [[
size, origin, whole = npp.size(a), npp.Pair(0, 0), npp.whole(a)
five, centre, cells = npp.Pair(5, 5), npp.Pair(2, 2), cp.ones(49, 'u1')
weights, buffer, numbers = cp.full(13, 0.1, 'f'), cp.empty(1 << 26, 'u1'), cp.empty(4, 'f8')
bordered = a, size, origin, out, size
sampled = npp.pointer(a), size, a.strides[0], whole
]]

-- In the code, FORM stands for a suffix such as 8u_C3R, TYPE for its 8u and N for its 3. FLOAT is FORM for floats
-- alone, as NPP has no such function from integers to floats.
local function unary(name)
  return ("nppi.%s(a, out, size)"):format(name)
end

local function binary(name)
  return ("nppi.%s(a, b, out, size)"):format(name)
end

local function measure(name, results)
  return ("nppi.%s_FORM(a, size, buffer, %s); nppi.fetch(numbers)"):format(name, results or "numbers")
end

local function padded(name, more)
  return ("nppi.Copy%sBorder_FORM(a, size, out, npp.size(out), %s)"):format(name, more)
end

local function morphology(name)
  return {
    setup = "room = cp.empty(3 * a.nbytes + (1 << 26), 'u1')",
    ("nppi.Morph%sBorder_FORM(*bordered, cells, five, centre, room, npp.REPLICATE)"):format(name),
  }
end

local function affine(matrix)
  return {
    setup = ("matrix = (ctypes.c_double * 6)(%s)"):format(matrix),
    "nppi.WarpAffine_FORM(*sampled, out, npp.whole(out), matrix, 2)",
  }
end

-- With several channels NPP's comparisons give one byte a pixel, so they are called on the samples.
local FLAT = "a = a.reshape(len(a), -1); size = npp.size(a)"

local ROUTES = {
  ["a + b"] = binary "Add_FLOAT",
  ["(a + b):cast(a.type)"] = binary "Add_FORM",
  ["(a - b):cast(a.type)"] = binary "Sub_FORM",
  ["a * b"] = binary "Mul_FLOAT",
  ["a / b"] = binary "Div_FLOAT",
  ["a:abs()"] = unary "Abs_FLOAT",
  ["a:sqrt()"] = unary "Sqrt_FLOAT",
  ["a:exp()"] = unary "Exp_FLOAT",
  ["a:log()"] = unary "Ln_FLOAT",
  ["a:absdiff(b)"] = binary "AbsDiff_FORM",
  ["a:minimum(b)"] = "nppi.Copy_FORM(a, out, size); nppi.MinEvery_TYPE_CNIR(b, out, size)",
  ["a:clamp(0, 1)"] = "nppi.Threshold_LTValGTVal_FORM(a, out, size, *(npp.pixel(a, v) for v in (0, 0, 1, 1)))",
  ['a:cast("f32")'] = unary "Convert_TYPE32f_CNR",
  ['a:cast("u8")'] = "nppi.Convert_TYPE8u_CNR(a, out, size, *[0] * (a.dtype == 'f'))",
  ["a:band(b)"] = binary "And_FORM",
  ["a:bnot()"] = unary "Not_FORM",
  ["a:lshift(3)"] = "nppi.LShiftC_FORM(a, 3 if a.ndim == 2 else (ctypes.c_uint * 4)(3, 3, 3, 3), out, size)",
  ["a:gt(b)"] = { setup = FLAT, "nppi.Compare_TYPE_C1R(a, b, out, size, npp.GREATER)" },
  ["a:gt(0.5)"] = { setup = FLAT, "nppi.CompareC_TYPE_C1R(a, npp.pixel(a, 1), out, size, npp.GREATER)" },
  ["gi.where(m, a, b)"] = "nppi.Copy_FORM(b, out, size); nppi.Copy_TYPE_CNMR(a, out, size, m)",

  ["a:extract(1)"] = "nppi.Copy_TYPE_CNC1R(a[..., 1], out, size)",
  ["a:split()"] = {
    setup = "parts = [cp.empty_like(out) for _ in range(N)]",
    "nppi.Copy_TYPE_CNPNR(a, npp.planes(parts), out.strides[0], size)",
  },
  ["a:gray()"] = "(nppi.RGBToGray_TYPE_AC4C1R if N == 4 else nppi.RGBToGray_TYPE_CNC1R)(a, out, size)",
  ['a:convert("rgb", "bgr")'] = "nppi.SwapChannels_FORM(a, out, size, (ctypes.c_int * 4)(2, 1, 0, 3))",
  ['a:convert("rgb", "hsv")'] = unary "RGBToHSV_FORM",
  ['a:convert("hsv", "rgb")'] = unary "HSVToRGB_FORM",
  ['a:convert("rgb", "ycbcr")'] = unary "RGBToYCbCr_FORM",
  ['a:convert("ycbcr", "rgb")'] = unary "YCbCrToRGB_FORM",
  ['a:convert("rgb", "lab")'] = unary "BGRToLab_FORM",
  ['a:convert("lab", "rgb")'] = unary "LabToBGR_FORM",
  ["a:lut(given.levels)"] = {
    setup = FLAT .. "; table = cp.arange(256, dtype='u1')",
    "(nppi.LUTPalette_8u_C1R if a.dtype == 'u1' else nppi.LUTPalette_TYPE8u_C1R)(a, out, size, table, 8)",
  },

  ["a:crop(1, 1, w - 1, h - 1)"] = "nppi.Copy_FORM(a[1:, 1:], out, npp.size(out))",
  ["a:paste(b, 101, 50)"] = "nppi.Copy_FORM(a, out, size); nppi.Copy_FORM(b, out[50:, 101:], npp.size(a[50:, 101:]))",
  ["a:shift(5, 3)"] = padded("Const", "3, 5, npp.pixel(a, 0)"),
  ['a:shift(101, 3, {border = "wrap"})'] = padded("Wrap", "3, 101"),
  ['a:pad(99, 9, 99, 9, {border = "replicate"})'] = padded("Replicate", "9, 99"),
  ['a:flip("x")'] = "nppi.Mirror_FORM(a, out, size, 1)",
  ['a:flip("y")'] = "nppi.Mirror_FORM(a, out, size, 0)",

  ["a:min()"] = measure "Min",
  ["a:sum()"] = measure "Sum",
  ["a:std()"] = measure("Mean_StdDev", "numbers, numbers[1:]"),
  ["a:mean{mask = m}"] = "nppi.Mean_TYPE_CNMR(a, m, size, buffer, numbers); nppi.fetch(numbers)",
  ["a:histogram()"] = {
    setup = "assert N == 1; counts = cp.empty(256, 'i4')",
    "nppi.HistogramEven_TYPE_C1R(a, size, counts, 257, 0, 256 ** a.itemsize, buffer); nppi.fetch(counts)",
  },

  ["a:erode(5)"] = "nppi.ErodeBorder_FORM(*bordered, cells, five, centre, npp.REPLICATE)",
  ["a:erode(given.disk)"] = "nppi.ErodeBorder_FORM(*npp.window(a, out, 7, 7, cells))",
  ["a:open(5)"] = morphology "Open",
  ["a:gradient(5)"] = morphology "Gradient",
  ["a:tophat(5)"] = morphology "TopHat",
  ["a:box(5)"] = "nppi.FilterBoxBorder_FORM(*npp.window(a, out, 5, 5))",
  ["a:gaussian(2)"] = "nppi.FilterGaussAdvancedBorder_FORM(*bordered, 13, weights, npp.REPLICATE)",
  ["a:median(5)"] = {
    setup = [[
needed = ctypes.c_uint()
nppi.FilterMedianBorderGetBufferSize_FORM(size, five, ctypes.byref(needed), npp.REPLICATE)
room = cp.empty(needed.value + 1, 'u1')]],
    "nppi.FilterMedianBorder_FORM(*bordered, five, centre, room, npp.REPLICATE)",
  },
  ["a:convolve{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}"] = "nppi.FilterBorder_FLOAT(*npp.window(a, out, 3, 3, weights))",
  ["a:adaptive_threshold(5)"] = {
    setup = "offset = ctypes.c_float()",
    "nppi.FilterThresholdAdaptiveBoxBorder_FORM(*bordered, five, offset, 1, 0, npp.REPLICATE)",
  },

  ["a:transpose()"] = unary "Transpose_FORM",
  ["a:rotate(7)"] = affine "0.9925, 0.1219, 0, -0.1219, 0.9925, 0.1219 * a.shape[1]",
  ["a:warp{{1, 0.1, 0}, {-0.1, 1, 0}}"] = affine "1, 0.1, 0, -0.1, 1, 0",
  ["a:resize(math.floor(w * 0.4), math.floor(h * 0.4))"] = {
    setup = "super_sampling = 8",
    "nppi.Resize_FORM(a, size, whole, out, npp.size(out), npp.whole(out), super_sampling)",
  },
  ["a:remap(gi.coords(w, h))"] = {
    setup = "ys, xs = cp.indices(a.shape[:2], 'f')",
    "nppi.Remap_FORM(*sampled, xs, ys, out, size, 2)",
  },
}

---@param code string A call, as in calls.lua.
---@param sample gpuimg.Type
---@param channels integer
---@param setup string Runs first.
---@return bench.Peer?
function npp_calls.peer(code, sample, channels, setup)
  local route, form = ROUTES[code], bench.npp_suffix(sample, channels)
  if not route then
    return nil
  end
  local function filled(text)
    text = text:gsub("FLOAT", sample == "f32" and form or "from_integers"):gsub("FORM", form)
    text = text:gsub("TYPE", form:match("^%w+")):gsub("_CN", "_C" .. channels):gsub("PNR", "P" .. channels .. "R")
    return (text:gsub("%f[%w]N%f[%W]", channels))
  end
  route = type(route) == "table" and route or { route, setup = "" }
  return { filled(route[1]), setup = ("%s\n%s%s"):format(setup, SETUP, filled(route.setup)) }
end

return npp_calls
