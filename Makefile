# `make` builds; `make demo`, `make test`, `make bench` and `make lint` are in mk/.

VERSION := 0.1.0
BUILD ?= build
LIBRARIES := luajit libpng zlib libisal libjpeg libtiff-4

CUDA_HOME ?= $(firstword $(patsubst %/bin/nvcc,%,$(realpath $(shell command -v nvcc))) /usr/local/cuda)
HAS_CUDA := $(wildcard $(CUDA_HOME)/include/nvrtc.h)

find = $(sort $(shell find $(1) -name '$(2)'))
SOURCES := $(call find,runtime,*.c) $(if $(HAS_CUDA),$(call find,cuda,*.c))
EMBEDDED := $(call find,lua/gpuimg,*.lua) $(call find,cuda/kernels,*.cu*) $(call find,runtime/pixel,*.h)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o

CFLAGS ?= -O3 -g
# The CPU gives the GPU's bits only without contraction; the other two let loops vectorise.
FLOAT_FLAGS := -ffp-contract=off -fno-math-errno -fno-trapping-math
SOURCE_FLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wshadow -Iruntime -I. \
  -DGPUIMG_VERSION='"$(VERSION)"' $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES))) \
  $(if $(HAS_CUDA),-DCUDA_HOME='"$(CUDA_HOME)"' -idirafter $(CUDA_HOME)/include)
COMPILE = $(CC) $(SOURCE_FLAGS) $(FLOAT_FLAGS) -fPIC -fvisibility=hidden -pthread $(CPPFLAGS) $(CFLAGS)
link_flags = -pthread $(LDFLAGS) $(shell pkg-config --libs $(1)) -ldl -lm

.PHONY: all clean FORCE
all: $(BUILD)/gpuimg $(BUILD)/gpuimg.so

$(BUILD)/gpuimg: $(OBJECTS)
	$(if $(HAS_CUDA),,@echo "No CUDA Toolkit in $(CUDA_HOME): building the CPU back end only.")
	@echo "link $@"
	@$(CC) $(CFLAGS) -o $@ $^ $(call link_flags,$(LIBRARIES))

# The module takes Lua from the program that loads it, and stays loaded under its live threads.
$(BUILD)/gpuimg.so: $(filter-out $(BUILD)/runtime/host/%,$(OBJECTS))
	@echo "link $@"
	@$(CC) $(CFLAGS) -shared -Wl,-z,nodelete -o $@ $^ $(call link_flags,$(filter-out luajit,$(LIBRARIES)))

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/embedded.o: $(BUILD)/embedded.c $(EMBEDDED)
	@$(COMPILE) -c -o $@ $<

# These two are rewritten only when their text changes, so that only then they cause a rebuild.
keep_if_changed = @mkdir -p $(@D); $(1) >$@.new; cmp -s $@.new $@ && rm $@.new || mv $@.new $@
$(BUILD)/embedded.c: FORCE
	$(call keep_if_changed,scripts/embed.sh $(EMBEDDED))
$(BUILD)/flags: FORCE
	$(call keep_if_changed,echo $(COMPILE))

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d)
include $(wildcard mk/*.mk)
