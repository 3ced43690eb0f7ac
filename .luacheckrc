std = "luajit"
max_line_length = 120
globals = { "arg" }
files["spec"].std = "+busted"
files["lua/types"] = { unused_args = false, max_line_length = false }
files["lua"] = { not_globals = { "pairs" } } -- See lua/gpuimg/entries.lua.
