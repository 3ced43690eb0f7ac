# SPECS names spec files; scripts/run-specs.sh lists the other variables.

RUN_SPECS = GPUIMG=$(BUILD)/gpuimg scripts/run-specs.sh $(SPECS)
ARCHITECTURES ?= 75,90

.PHONY: test test-kernels test-sanitizer
test: all
	@$(RUN_SPECS)

# Needs NVRTC but no GPU.
test-kernels: all
	@GPUIMG_COMPILE_FOR=$(ARCHITECTURES) GPUIMG_CACHE=$(or $(GPUIMG_CACHE),$(abspath $(BUILD))/kernels) $(RUN_SPECS)

test-sanitizer: all
	@GPUIMG_DEVICE=cuda UNDER="compute-sanitizer --error-exitcode 1" $(RUN_SPECS)
