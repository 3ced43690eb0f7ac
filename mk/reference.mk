# What is generated from the op descriptors.

DEFINITIONS := $(BUILD)/definitions/gpuimg.lua

.PHONY: reference
reference: $(BUILD)/gpuimg
	@$< scripts/generate/reference.lua >$(BUILD)/reference.md
	@mv $(BUILD)/reference.md docs/reference.md

all: $(DEFINITIONS)
$(DEFINITIONS): $(BUILD)/gpuimg scripts/generate/definitions.lua
	@mkdir -p $(@D)
	@GPUIMG_DEVICE=cpu $^ >$@.new
	@mv $@.new $@
