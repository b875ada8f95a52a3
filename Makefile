SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
export PATH := $(CURDIR)/node_modules/.bin:$(PATH)

DEPENDENCIES := node_modules/.package-lock.json
SOURCES := $(shell find cmd lib -type f) $(wildcard man/*.md) package.json
TESTS ?= $(shell find test -name '*.test.ts' -not -path 'test/services/*' -not -path 'test/conformance/*')

.PHONY: build test test-services conformance lint typecheck format man clean

build: dist/.built

$(DEPENDENCIES): package-lock.json
	npm install --no-save
	@touch $@

dist/.built: $(DEPENDENCIES) $(SOURCES)
	tsx lib/build/bundle.ts
	@touch $@

test: build
	@tap $(TESTS)

# Needs MariaDB and PostgreSQL installed; the tests start throwaway servers on loopback.
test-services: build
	tap --timeout 600 --jobs 1 test/services/*.test.ts

# Scores the commands against outside test data, read in place from SHARED.
conformance: export SHARED ?= $(abspath ../shared)
conformance: build
	tap --timeout 600 --reporter tap test/conformance/*.test.ts

lint: $(DEPENDENCIES)
	eslint --config .eslint.config.js .
	prettier --check .

typecheck: $(DEPENDENCIES)
	tsc

format: $(DEPENDENCIES)
	prettier --log-level warn --write .

# Rewrites the OPTIONS section of each manual page from its command's option table.
man: $(DEPENDENCIES)
	tsx lib/build/update-manual.ts

clean:
	rm -rf dist .tap demo-output
