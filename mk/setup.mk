# These goals first install the system packages that are missing. A plain `make` installs nothing.

.PHONY: setup
setup:
	@scripts/setup.sh

ifneq ($(filter setup demo test,$(MAKECMDGOALS)),)
$(BUILD)/flags $(BUILD)/embedded.c: setup
endif
