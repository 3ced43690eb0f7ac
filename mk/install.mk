# `make install`, `make uninstall` and `make dist`; see docs/installing.md.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LUA_CMODULE_DIR ?= $(PREFIX)/lib/lua/5.1
MANDIR ?= $(PREFIX)/share/man
DATADIR ?= $(PREFIX)/share

EXAMPLES = $(wildcard scripts/*.lua)
SAMPLES = $(wildcard scripts/samples/*)
PAGES = $(shell cd docs && find . -type f ! -name '*.1')
SHARED_FILES = $(DESTDIR)$(DATADIR)/gpuimg
DIST = gpuimg-$(VERSION)

.PHONY: install uninstall dist
install: all
	install -D $(BUILD)/gpuimg "$(DESTDIR)$(BINDIR)/gpuimg"
	install -D $(BUILD)/gpuimg.so "$(DESTDIR)$(LUA_CMODULE_DIR)/gpuimg.so"
	install -D -m 644 docs/gpuimg.1 "$(DESTDIR)$(MANDIR)/man1/gpuimg.1"
	install -D -m 644 $(BUILD)/definitions/gpuimg.lua "$(SHARED_FILES)/definitions/gpuimg.lua"
	@install -D -m 644 -t "$(SHARED_FILES)/scripts" $(EXAMPLES)
	@install -D -m 644 -t "$(SHARED_FILES)/scripts/samples" $(SAMPLES)
	@for page in $(PAGES); do install -D -m 644 docs/$$page "$(SHARED_FILES)/docs/$$page" || exit; done

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/gpuimg" "$(DESTDIR)$(LUA_CMODULE_DIR)/gpuimg.so" "$(DESTDIR)$(MANDIR)/man1/gpuimg.1"
	rm -rf "$(SHARED_FILES)/definitions" "$(SHARED_FILES)/scripts" "$(SHARED_FILES)/docs"
	[ ! -d "$(SHARED_FILES)" ] || rmdir --ignore-fail-on-non-empty "$(SHARED_FILES)"

# Of the last commit.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=$(DIST)/ -o $(BUILD)/$(DIST).tar.gz HEAD
