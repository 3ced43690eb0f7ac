# `make format` and `make lint` take every source file, or those in FILES.

FILES ?= $(foreach pattern,*.[ch] *.cu *.cuh *.lua,$(call find,runtime cuda lua scripts spec,$(pattern)))
C_FILES = $(filter %.c %.h %.cu %.cuh,$(FILES))
LUA_FILES = $(filter %.lua,$(FILES))
# Headers are checked through the files that include them.
CHECKED_C = $(filter $(SOURCES),$(FILES))

.PHONY: format lint lint-format lint-lua lint-lua-types
format:
	$(if $(C_FILES),@clang-format -i $(C_FILES))
	$(if $(LUA_FILES),@stylua $(LUA_FILES))

lint: lint-format lint-lua $(if $(filter lua/%,$(FILES)),lint-lua-types) $(CHECKED_C:%=lint/%)

lint-format:
	$(if $(C_FILES),@clang-format --dry-run --Werror $(C_FILES))
	$(if $(LUA_FILES),@stylua --check $(LUA_FILES))

lint-lua:
	$(if $(LUA_FILES),@luacheck --quiet $(LUA_FILES))

# Given a file and not a folder, it would always pass.
lint-lua-types:
	@lua-language-server --check=lua --checklevel=Warning --check_format=pretty \
	  --configpath=$(CURDIR)/.luarc.json --logpath=$(abspath $(BUILD))/luals

lint/%.c: FORCE
	@echo "lint $*.c"
	@$(CC) $(SOURCE_FLAGS) -Werror -fsyntax-only $*.c
	@clang-tidy --quiet $*.c -- $(SOURCE_FLAGS) -fno-caret-diagnostics
