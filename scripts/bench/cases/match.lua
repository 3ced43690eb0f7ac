-- The nearest binary descriptors. Peers order ties as they like, so only the distances are compared.
local bench = require "bench"
local gi = require "gpuimg"

-- With each bit as +1 or -1, a dot product is the number of bits less twice the distance. Unpacking is not timed.
local SIGNS = [[
  signs = lambda rows: ((rows[..., None] >> torch.arange(8, device=rows.device)) & 1).flatten(1).half() * 2 - 1
  a, b = signs(query), signs(train).T]]

local function case(queries, rows, bytes, k)
  local best = k == 1 and "max(1, keepdim=True)" or ("topk(%d)"):format(k)
  local opencv = {
    ("cv2.batchDistance(query, train, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=%d)[0]"):format(k),
  }
  bench.case {
    name = ("match, %d in %d, %d bits, k=%d"):format(queries, rows, 8 * bytes, k),
    size = { bytes, queries },
    inputs = {
      { "query", bench.noise("u8") },
      {
        "train",
        function(_, _, seed)
          return gi.noise(bytes, rows, { seed = seed })
        end,
      },
    },
    run = function(query, train)
      return gi.match(query, train, { k = k })
    end,
    compared = function(_, distances)
      return distances
    end,
    peers = {
      torch_eager = { setup = SIGNS, ("(a @ b).%s"):format(best), compared = "(len(b) - result.values.int()) // 2" },
      opencv = opencv,
    },
  }
end

case(10000, 100000, 32, 2)
case(10000, 100000, 32, 1)
case(10000, 100000, 32, 100)
case(2000, 2000, 32, 2)
case(5003, 20011, 61, 2)
case(1, 4000000, 32, 10)
case(100, 1000000, 8, 5)
case(2000, 20000, 512, 2)
case(500, 10000, 4096, 2)
