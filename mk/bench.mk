# BENCH holds the arguments of scripts/bench/run.lua, as in `make bench BENCH="--peers=none erode"`.

.PHONY: bench
bench: all
	@$(BUILD)/gpuimg scripts/bench/run.lua $(BENCH)
