-- Per-pixel ops.
local bench = require "bench"

local A, B, M = { "a", bench.noise("u8", 3) }, { "b", bench.noise("u8", 3) }, { "m", bench.noise("u8") }

bench.case {
  name = "extract, u8 RGB",
  inputs = { A },
  run = function(a)
    return a:extract(1)
  end,
  peers = {
    npp = "nppi.Copy_8u_C3C1R(a[..., 1], out, npp.size(a))",
    cupy = "cp.copyto(out, a[..., 1])",
    torch = "a[..., 1].contiguous()",
    opencv = "cv2.extractChannel(a, 1, dst=out)",
  },
}

bench.case {
  name = "band, u8 RGB",
  inputs = { A, B },
  run = function(a, b)
    return a:band(b)
  end,
  peers = {
    npp = "nppi.And_8u_C3R(a, b, out, npp.size(a))",
    cupy = "cp.bitwise_and(a, b, out=out)",
    torch = "a & b",
    opencv = "cv2.bitwise_and(a, b, dst=out)",
  },
}

bench.case {
  name = "masked bxor, u8 RGB",
  inputs = { A, B, M },
  run = function(a, b, m)
    return a:bxor(b, { mask = m, base = a })
  end,
  peers = {
    npp = [[
      both = cp.empty_like(a)
      nppi.Xor_8u_C3R(a, b, both, npp.size(a))
      nppi.Copy_8u_C3R(a, out, npp.size(a))
      nppi.Copy_8u_C3MR(both, out, npp.size(a), m)]],
    cupy = "cp.where(m[..., None] != 0, a ^ b, a)",
    torch = "torch.where(m[..., None] != 0, a ^ b, a)",
    opencv = [[
      np.copyto(out, a)
      cv2.bitwise_xor(a, b, dst=out, mask=m)]],
  },
}
