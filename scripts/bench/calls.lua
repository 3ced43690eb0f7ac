-- What the sweep runs for each op. `a` and `b` are images of the swept layout, `w` by `h`, and `m` is a mask.
local define = require "gpuimg.define"
local gi = require "gpuimg"

local calls = {}

---Arguments that take long to make.
calls.given = { levels = {}, disk = gi.se.disk(3) }
for v = 0, 255 do
  calls.given.levels[v + 1] = v * 37 % 256
end

-- An op that is not listed below is called with these for the arguments that are not images.
local ARGUMENTS = { element = "5", size = "5", sigma = "2", n = "3", first = "0", level = "0.5", low = "0", high = "1" }
local UNTIMED =
  { Files = true, ["The runtime"] = true, ["The terminal"] = true, get = true, to_table = true, to_bytes = true }

local function compared(name, operator)
  local opencv = "cv2.compare(a, %s, cv2.CMP_" .. name:upper() .. ", dst=out)"
  return {
    { ("a:%s(b)"):format(name), opencv = opencv:format("b"), cupy = ("a %s b"):format(operator) },
    -- OpenCV would not read integers to compare them with 0.5.
    { ("a:%s(0.5)"):format(name), opencv = opencv:format("(1,) * 4") },
  }
end

local function converted(from, to, code)
  return { ('a:convert("%s", "%s")'):format(from, to), opencv = ("cv2.cvtColor(a, cv2.COLOR_%s)"):format(code) }
end

-- By op: calls, each its Lua code and that of the peers. Code left out is made from the op's arguments.
local LISTED = {
  add = {
    { "a + b", opencv = "cv2.add(a, b, dst=out, dtype=cv2.CV_32F)", cupy = "cp.add(a, b, out=out, dtype='f')" },
    { "(a + b):cast(a.type)", opencv = "cv2.add(a, b, dst=out)" },
    { "(a * 0.3 + b * 0.7):cast(a.type)", opencv = "cv2.addWeighted(a, 0.3, b, 0.7, 0, dst=out)" },
  },
  subtract = { { "(a - b):cast(a.type)", opencv = "cv2.subtract(a, b, dst=out)" } },
  multiply = { { "a * b", opencv = "cv2.multiply(a, b, dst=out, dtype=cv2.CV_32F)" } },
  divide = { { "a / b", opencv = "cv2.divide(a, b, dst=out, dtype=cv2.CV_32F)" } },
  mod = { { "a % 7", cupy = "cp.mod(a, np.float32(7), out=out)" } },
  pow = {
    {
      "a ^ 2.2",
      opencv = "cv2.pow(a.astype('f', copy=False), 2.2, dst=out)",
      cupy = "cp.power(a, np.float32(2.2), out=out)",
    },
  },
  sqrt = { { opencv = "cv2.sqrt(a.astype('f', copy=False), dst=out)", cupy = "cp.sqrt(a, out=out, dtype='f')" } },
  exp = { { opencv = "cv2.exp(a.astype('f', copy=False), dst=out)", cupy = "cp.exp(a, out=out, dtype='f')" } },
  log = { { opencv = "cv2.log(a.astype('f', copy=False), dst=out)", cupy = "cp.log(a, out=out, dtype='f')" } },
  sin = { { cupy = "cp.sin(a, out=out, dtype='f')" } },
  minimum = { { opencv = "cv2.min(a, b, dst=out)", cupy = "cp.minimum(a, b, out=out)" } },
  maximum = { { opencv = "cv2.max(a, b, dst=out)" } },
  absdiff = { { opencv = "cv2.absdiff(a, b, dst=out)" } },
  clamp = {
    {
      "a:clamp(0, 1)",
      opencv = "cv2.min(cv2.max(a, (0,) * 4, dst=out), (1,) * 4, dst=out)",
      cupy = "cp.clip(a, 0, 1, out=out)",
    },
  },
  magnitude = { { opencv = "cv2.magnitude(a.astype('f', copy=False), b.astype('f', copy=False), out)" } },
  phase = { { opencv = "cv2.phase(a.astype('f', copy=False), b.astype('f', copy=False), out)" } },
  cart_to_polar = { { opencv = "cv2.cartToPolar(a.astype('f', copy=False), b.astype('f', copy=False))" } },
  polar_to_cart = { { opencv = "cv2.polarToCart(a.astype('f', copy=False), b.astype('f', copy=False))" } },
  cast = { { 'a:cast("u8")', opencv = "cv2.convertScaleAbs(a, dst=out)" }, { 'a:cast("f32")' }, { 'a:cast("bit")' } },
  rescale = {
    -- Noise spans all of u8, which OpenCV would only copy.
    { 'a:rescale("u8")', opencv = "cv2.normalize(a, out, 0, 254, cv2.NORM_MINMAX, cv2.CV_8U)" },
    { 'a:rescale("u8", {from = {0, 100}})', opencv = "cv2.convertScaleAbs(a, out, 2.55)" },
  },

  band = {
    { opencv = "cv2.bitwise_and(a, b, dst=out)" },
    { "a:band(b, {mask = m})", opencv = "out.fill(0); cv2.bitwise_and(a, b, dst=out, mask=m)" },
  },
  bnot = { { opencv = "cv2.bitwise_not(a, dst=out)" } },
  eq = compared("eq", "=="),
  gt = compared("gt", ">"),
  threshold = { { 'a:threshold("otsu")', opencv = "cv2.threshold(a, 0, 1, cv2.THRESH_OTSU, dst=out)" } },
  in_range = { { opencv = "cv2.inRange(a, (0,) * 4, (1,) * 4, dst=out)" } },
  where = { { "gi.where(m, a, b)", opencv = "np.copyto(out, b); cv2.copyTo(a, m, out)" } },

  extract = { { "a:extract(1)", opencv = "cv2.extractChannel(a, 1, dst=out)" } },
  split = { { opencv = "cv2.split(a)" } },
  merge = { { "gi.merge(a, b)", opencv = "cv2.merge([a, b], dst=out)" }, { "gi.merge(a, m)" } },
  gray = { { opencv = "cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, dst=out)" } },
  convert = {
    converted("rgb", "bgr", "RGB2BGR"),
    converted("rgb", "hsv", "RGB2HSV"),
    converted("hsv", "rgb", "HSV2RGB"),
    converted("rgb", "ycbcr", "RGB2YCrCb"),
    converted("ycbcr", "rgb", "YCrCb2RGB"),
    converted("rgb", "lab", "RGB2Lab"),
    converted("lab", "rgb", "Lab2RGB"),
  },
  lut = { { "a:lut(given.levels)", opencv = "cv2.LUT(a, np.arange(256, dtype='u1'), dst=out)" } },
  colorize = { { "a:colorize{range = {0, 255}}", opencv = "cv2.applyColorMap(a, cv2.COLORMAP_TURBO, dst=out)" } },

  crop = { { "a:crop(1, 1, w - 1, h - 1)", opencv = "np.copyto(out, a[1:, 1:])" } },
  paste = { { "a:paste(b, 101, 50)", opencv = "np.copyto(out, a); out[50:, 101:] = b[:-50, :-101]" } },
  shift = {
    { "a:shift(5, 3)", opencv = "cv2.copyMakeBorder(a[:-3, :-5], 3, 0, 5, 0, cv2.BORDER_CONSTANT, dst=out)" },
    { 'a:shift(101, 3, {border = "wrap"})', opencv = "cv2.copyMakeBorder(a[:-3, :-101], 3, 0, 101, 0, 3, dst=out)" },
    { "(a:shift(1, 0) + a:shift(-1, 0) + a:shift(0, 1) + a:shift(0, -1)):gt(2)" },
  },
  pad = {
    { 'a:pad(99, 9, 99, 9, {border = "reflect"})', opencv = "cv2.copyMakeBorder(a, 9, 9, 99, 99, 4, dst=out)" },
    { 'a:pad(99, 9, 99, 9, {border = "replicate"})', opencv = "cv2.copyMakeBorder(a, 9, 9, 99, 99, 1, dst=out)" },
  },
  flip = {
    { 'a:flip("x")', opencv = "cv2.flip(a, 1, dst=out)", cupy = "cp.copyto(out, a[:, ::-1])" },
    { 'a:flip("y")', opencv = "cv2.flip(a, 0, dst=out)" },
  },

  min = { { opencv = "cv2.minMaxLoc(a)", cupy = "a.min(axis=(0, 1)).get()" } },
  sum = { { opencv = "cv2.sumElems(a)", cupy = "a.sum(axis=(0, 1)).get()" } },
  mean = { { "a:mean{mask = m}", opencv = "cv2.mean(a, m)" } },
  std = { { opencv = "cv2.meanStdDev(a)" } },
  count = { { opencv = "cv2.countNonZero(a)" } },
  histogram = {
    { opencv = "[cv2.calcHist([a], [c], None, [256], [0, 256]) for c in range(np.atleast_3d(a).shape[2])]" },
  },

  erode = {
    { opencv = "cv2.erode(a, np.ones((5, 5), 'u1'), dst=out)" },
    { "a:erode(given.disk)", opencv = "cv2.erode(a, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)), dst=out)" },
  },
  hit_or_miss = { { 'a:hit_or_miss{"0.0", "111", "0.0"}' } },
  box = { { "a:box(5)", opencv = "cv2.blur(a, (5, 5), dst=out)" } },
  gaussian = { { opencv = "cv2.GaussianBlur(a, (13, 13), 2, dst=out)" } },
  median = { { opencv = "cv2.medianBlur(a, 5, dst=out)" } },
  convolve = {
    { "a:convolve{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}", opencv = "cv2.filter2D(a, cv2.CV_32F, np.ones((3, 3)), dst=out)" },
  },
  transpose = { { opencv = "cv2.transpose(a, dst=out)" } },
  rotate = { { "a:rotate(90)", opencv = "cv2.rotate(a, cv2.ROTATE_90_COUNTERCLOCKWISE, dst=out)" }, { "a:rotate(7)" } },
  resize = {
    { "a:resize(math.floor(w * 0.4), math.floor(h * 0.4))", opencv = "cv2.resize(a, out.shape[1::-1], out, 0, 0, 3)" },
  },
  warp = {
    {
      "a:warp{{1, 0.1, 0}, {-0.1, 1, 0}}",
      opencv = "cv2.warpAffine(a, np.array([[1, 0.1, 0], [-0.1, 1, 0]]), a.shape[1::-1], out)",
    },
  },
  remap = { { "a:remap(gi.coords(w, h))" } },
  draw_boxes = { { "a:draw_boxes{{x = 9, y = 9, width = 50, height = 40}}" } },
  label = { { opencv = "cv2.connectedComponents(a, out)" } },
  regions = { { "m:regions()", opencv = "cv2.connectedComponentsWithStats(m)" } },
  remove_small = { { "a:remove_small(9)" } },
  distance = {
    { opencv = "cv2.distanceTransform(a, cv2.DIST_L2, cv2.DIST_MASK_PRECISE, out)" },
    { 'a:distance{metric = "manhattan"}', opencv = "cv2.distanceTransform(a, cv2.DIST_L1, 3, out)" },
    { 'a:distance{metric = "chessboard"}', opencv = "cv2.distanceTransform(a, cv2.DIST_C, 3, out)" },
  },
  local_maxima = { { opencv = "(a == cv2.dilate(a, None)) & (a > a.min())" } },
  reproject = { { "a:reproject{{1, 0, 0, -9}, {0, 1, 0, -9}, {0, 0, 0, 500}, {0, 0, 9, 0}}" } },
  match = { { "a:crop(0, 0, 32, h):match(b:crop(0, 0, 32, h))" } },
  hamming_cost = { { "a:hamming_cost(b, {disparities = 16})" } },
}

---The op on the sweep's images, or nil if it needs an argument that is not known.
---@param op gpuimg.Op
---@return string?
local function code_for(op)
  local images, words = { "a", "b" }, {}
  for _, argument in ipairs(op.arguments) do
    if argument.optional or argument.default ~= nil then
      break
    end
    local word = ARGUMENTS[argument[1]] or argument[2].takes_image and table.remove(images, 1)
    if not word then
      return nil
    end
    words[#words + 1] = word
  end
  return ("a:%s(%s)"):format(op.name, table.concat(words, ", ", 2))
end

---The calls of every op that works on an image, if their family, op or code contains one of the words; then the names
---of the ops that have none.
---@param words string[]
---@return {code: string, peers: table<string, string>}[], string[]
function calls.matching(words)
  local chosen, uncalled = {}, {}
  for _, op in ipairs(define.ops) do
    local timed = define.methods[op.name] and not UNTIMED[op.family] and not UNTIMED[op.name]
    for _, listed in ipairs(timed and (LISTED[op.name] or { {} }) or {}) do
      local call, wanted = { code = listed[1] or code_for(op), peers = {} }, #words == 0
      for _, word in ipairs(words) do
        wanted = wanted or ("%s/%s/%s"):format(op.family, op.name, call.code):find(word, 1, true)
      end
      for name, code in pairs(listed) do
        call.peers[name] = name ~= 1 and code or nil
      end
      if wanted then
        table.insert(call.code and chosen or uncalled, call.code and call or op.name)
      end
    end
  end
  return chosen, uncalled
end

return calls
