-- What follows a disparity map.
local bench = require "bench"
local gi = require "gpuimg"

local FRAME = { 1920, 1080 }

-- A slope with nearer tiles on it, so that about a fifth of the pixels lie near a step.
local function disparity(width, height, seed)
  local x, y = gi.coords(width, height)
  return 10 + seed % 7 + y / 50 + 20 * (x % 131):lt(60):bxor((y % 97):lt(50))
end

bench.case {
  name = "refine_disparity, radius 3",
  size = FRAME,
  inputs = { { "d", disparity }, { "guide", bench.noise("u8", 3) } },
  run = function(d, guide)
    return d:refine_disparity(guide)
  end,
  -- No peer has this filter. The plain bilateral filter weighs the same window.
  peers = { opencv = { "cv2.bilateralFilter(d, 7, 10, 4, dst=out)", check = false } },
}

local Q = "Q = np.array([[1, 0, 0, -960], [0, 1, 0, -540], [0, 0, 0, 1000], [0, 0, 2, 0]], 'f8')"

bench.case {
  name = "reproject",
  size = FRAME,
  inputs = { { "d", disparity } },
  run = function(d)
    return d:reproject { { 1, 0, 0, -960 }, { 0, 1, 0, -540 }, { 0, 0, 0, 1000 }, { 0, 0, 2, 0 } }
  end,
  tolerance = 1e-4,
  peers = {
    opencv = { setup = Q, "cv2.reprojectImageTo3D(d, Q, out)" },
    torch = [[
      y, x = (torch.arange(n, device=d.device) for n in d.shape)
      xyz = torch.stack([(x - 960) / (2 * d), (y[:, None] - 540) / (2 * d), 1000 / (2 * d)], -1)
      torch.where(xyz.isfinite().all(-1, keepdim=True), xyz, torch.nan)]],
  },
}

bench.case {
  name = "save_ply, with colours",
  size = FRAME,
  on_host = true,
  inputs = { { "xyz", bench.noise("f32", 3) }, { "colours", bench.noise("u8", 3) } },
  run = function(xyz, colours)
    gi.save_ply(bench.folder .. "/cloud.ply", xyz, { colors = colours })
  end,
  peers = {
    numpy = {
      [[
      known = np.isfinite(xyz).all(-1)
      np.hstack((xyz[known].view("u1"), colours[known])).tofile(folder + "/peer.ply")]],
      check = false,
    },
  },
}
