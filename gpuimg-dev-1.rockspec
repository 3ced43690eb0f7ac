rockspec_format = "3.0"
package = "gpuimg"
version = "dev-1"
source = { url = "git+file://." }
description = {
  summary = "Lua-scriptable image processing on the GPU",
  detailed = "Channels, bits, morphology, filters and stereo, fused into CUDA kernels, with a CPU back end.",
}
supported_platforms = { "linux" }
-- gpuimg needs LuaJIT, which LuaRocks knows as 5.1. The Makefile takes its headers from pkg-config.
dependencies = { "lua == 5.1" }
build = {
  type = "make",
  variables = {
    BUILD = "build/rock",
    CC = "$(CC)",
    -- The CPU back end's loops vectorise only at -O3.
    CFLAGS = "$(CFLAGS) -O3",
    PREFIX = "$(PREFIX)",
    BINDIR = "$(BINDIR)",
    LUA_CMODULE_DIR = "$(LIBDIR)",
  },
  copy_directories = {},
}
