# The specs on the CPU under the host's sanitizers, each with a build of its own.

ADDRESS_FLAGS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
# Lua's errors unwind C frames, and the thread sanitizer must see them go.
THREAD_FLAGS := -fsanitize=thread -fexceptions
THREAD_SPECS := spec/batch_spec.lua spec/threads_spec.lua

# A status of its own tells a report from the script errors that specs expect.
REPORTING := exitcode=66:allocator_may_return_null=1
sanitized = ASAN_OPTIONS=$(REPORTING):quarantine_size_mb=16 UBSAN_OPTIONS=$(REPORTING):print_stacktrace=1 \
  TSAN_OPTIONS=$(REPORTING):atexit_sleep_ms=0 GPUIMG_DEVICE=cpu GPUIMG=$(BUILD)/$(1)/gpuimg scripts/run-specs.sh

.PHONY: test-asan test-tsan
test-asan:
	@$(MAKE) BUILD=$(BUILD)/asan CFLAGS="-O1 -g $(ADDRESS_FLAGS)" $(BUILD)/asan/gpuimg
	@$(call sanitized,asan) $(SPECS)

# The thread sanitizer holds signals back, so Ctrl-C never reaches a Lua loop.
test-tsan:
	@$(MAKE) BUILD=$(BUILD)/tsan CFLAGS="-O1 -g $(THREAD_FLAGS)" $(BUILD)/tsan/gpuimg
	@GPUIMG_THREADS=4 BUSTED="--filter-out=Ctrl $(BUSTED)" $(call sanitized,tsan) $(or $(SPECS),$(THREAD_SPECS))
