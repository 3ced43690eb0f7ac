.PHONY: demo
demo: all
	@$(BUILD)/gpuimg scripts/demo.lua out
