# Fuzzes the parsers that are our own, one after another. Needs clang with libFuzzer.

PARSERS ?= exif jpeg npy pfm pnm png
FUZZ_SECONDS ?= 600
FUZZ := $(BUILD)/fuzz

.PHONY: fuzz
fuzz: all
	@$(MAKE) --no-print-directory BUILD=$(FUZZ) CC=clang $(FUZZ)/readers \
	  CFLAGS="-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
	@GPUIMG_DEVICE=cpu $(BUILD)/gpuimg spec/fuzz/seeds.lua $(FUZZ)/corpus
	@for parser in $(PARSERS); do \
	  GPUIMG_FUZZ=$$parser $(FUZZ)/readers -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
	    -artifact_prefix=$(FUZZ)/$$parser- $(FUZZ)/corpus/$$parser || exit; \
	done

$(BUILD)/readers: $(BUILD)/spec/fuzz/readers.o $(filter $(addprefix $(BUILD)/runtime/,base/% io/% pixel/%),$(OBJECTS))
	@$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(call link_flags,$(LIBRARIES))
