SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
export PATH := $(CURDIR)/node_modules/.bin:$(PATH)

DEPENDENCIES := node_modules/.package-lock.json
SOURCES := $(shell find cmd lib -type f) $(wildcard man/*.md) package.json
TESTS ?= $(shell find test -name '*.test.ts' | grep -vE '^test/(services|conformance|install|node|tools)/')

.PHONY: build package install uninstall demo bench fuzz test test-tools test-node test-services test-mysql test-spark test-install conformance genre-model lint typecheck format man clean

build: dist/.built

# Under npm's `prepare`, lib/build/prepare.sh has seen to this.
$(DEPENDENCIES): package-lock.json
ifneq ($(npm_lifecycle_event),prepare)
	npm install --no-save --include=dev --ignore-scripts
	@touch $@
endif

# Another Node runs the same build, but starts sooner with bytecode of its own.
NODE_STAMP := dist/.node-$(shell node --version)
$(NODE_STAMP):
	@node -e 'process.exit(parseInt(process.versions.node) < 26 ? 1 : 0)' || { echo 'Install Node 26 or later.' >&2; exit 1; }
	@mkdir -p dist; rm -f dist/.node-*; touch $@

dist/.built: $(NODE_STAMP) $(DEPENDENCIES) $(SOURCES)
	tsx lib/build/bundle.ts
	@touch $@

# What `npm pack` and an installation from git build: also the manual, the completions and the library's types.
package: dist/.packaged
dist/.packaged: dist/.built
	tsx lib/build/documents.ts
	tsc --noEmit false --noCheck --declaration --emitDeclarationOnly --outDir dist/types
	@echo '{ "type": "module" }' > dist/types/package.json
	@touch $@

# Links to this checkout, from /usr/local for root and from ~/.local for others.
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
install: package
	@mkdir -p "$(PREFIX)/bin"
	@for command in dist/bin/*; do ln -sf "$(CURDIR)/$$command" "$(PREFIX)/bin/"; done
	@for page in dist/man/*; do \
	  mkdir -p "$(PREFIX)/share/man/man$${page##*.}"; ln -sf "$(CURDIR)/$$page" "$(PREFIX)/share/man/man$${page##*.}/"; \
	done
	@case ":$$PATH:" in *":$(PREFIX)/bin:"*) ;; *) echo 'Now add $(PREFIX)/bin to PATH.' ;; esac

uninstall:
	find "$(PREFIX)/bin" "$(PREFIX)/share/man" -lname '$(CURDIR)/dist/*' -delete

# Crawls the bundled site, or with URL=… USER_AGENT=… a real one, into DEMO_DIR.
DEMO_DIR ?= demo-output
demo: export PATH := $(CURDIR)/dist/bin:$(PATH)
demo: build
ifdef URL
	@export CRAWLPIPE_USER_AGENT="$${USER_AGENT:-$${CRAWLPIPE_USER_AGENT:-}}"; site=$${URL#*://}; \
	  man/examples/demo.sh "$(DEMO_DIR)/$${site%%/*}"
else
	@rm -rf "$(DEMO_DIR)/moths"
	@CRAWLPIPE_DELAY=0 node man/examples/serve.mjs man/examples/demo.sh "$(DEMO_DIR)/moths"
endif

# BENCH names the benchmarks to run, or is `all`; see man/crawlpipe-speed.7.md.
BENCH ?= scrapy
bench: export BENCH_DIR ?= $(CURDIR)/.cache/bench
bench: build
	test/bench/setup.sh "$$BENCH_DIR"
	tsx test/bench/run.ts $(BENCH)

# Left to itself, tap would load the plugin that .taprc removes on its first run, and fail.
TAP := node_modules/@tapjs/test/test-built/.built
$(TAP): .taprc | $(DEPENDENCIES)
	tap build
	@touch $@
test test-tools test-node test-services test-spark test-install conformance: $(TAP)

test: build
	@tap $(TESTS)

# Looks for exceptions and superlinear time in the readers. Takes FUZZ_SECONDS (60), FUZZ_SEED and FUZZ_READERS.
fuzz: build
	@node --import tsx test/fuzz/run.ts

# The manual's examples, the completions and other programs' files. Needs Chromium, jq, GNU parallel, R with ape, script, wget and zsh.
test-tools: build
	@for tool in jq parallel Rscript script wget zsh; do hash $$tool; done
	tap test/tools/*.test.ts

# Runs this build on other releases of Node. Needs micromamba, to put them into NODES_DIR.
NODES ?= 20.19 20.20 22 24 26.8 26.10
test-node: export NODES_DIR ?= $(CURDIR)/.cache/node
test-node: build
	for v in $(NODES); do [ -x "$$NODES_DIR/$$v/bin/node" ] || micromamba create -y -q -p "$$NODES_DIR/$$v" -c conda-forge nodejs=$$v; done
	NODES='$(NODES)' tap test/node/*.test.ts

# Needs Chromium, MariaDB, PostgreSQL, pgbouncer, Virtuoso, WordPress, MediaWiki, pdftotext and Debian's manuals, as .ci/run installs them; the tests start throwaway servers on loopback.
# Applications that need a browser come from npm, into APPS_DIR.
test-services: export APPS_DIR ?= $(CURDIR)/.cache/apps
test-services: build
	[ -d "$$APPS_DIR/node_modules/swagger-ui-dist" ] || npm install --prefix "$$APPS_DIR" --ignore-scripts --no-audit \
	  docsify@5 swagger-ui-dist@5 react@19 react-dom@19 react-router@8
	tap --timeout 1800 --jobs 1 test/services/*.test.ts

# Runs to-sql against MySQL. Needs micromamba, to put the server into MYSQL_ENV.
test-mysql: export MYSQL_ENV ?= $(CURDIR)/.cache/mysql
test-mysql: build
	[ -x "$$MYSQL_ENV/bin/mysqld" ] || micromamba create -y -q -p "$$MYSQL_ENV" -c conda-forge mysql-server
	tap --timeout 1800 test/services/mysql/to-sql.test.ts

# Runs the Spark example in local mode. Needs micromamba, to put pyspark and Java into SPARK_ENV.
test-spark: export SPARK_ENV ?= $(CURDIR)/.cache/spark
test-spark: build
	[ -x "$$SPARK_ENV/bin/spark-submit" ] || micromamba create -y -q -p "$$SPARK_ENV" -c conda-forge pyspark=4 openjdk=17
	tap --timeout 1800 test/services/spark/words.test.ts

# Installs the package from a tarball and from git with the node and npm on PATH. Needs git, man and npm's registry or cache.
test-install: $(DEPENDENCIES)
	tap --timeout 1800 --reporter tap test/install/*.test.ts

# Scores the commands against outside test data, read in place from SHARED.
conformance: export SHARED ?= $(abspath ../shared)
conformance: build
	$(if $(wildcard $(SHARED)/corpora),,$(error no test data in $(SHARED)/corpora; set SHARED to the folder that holds it))
	tap --timeout 1800 --reporter tap test/conformance/*.test.ts

# Learns lib/html/genre/weights.json anew from the labelled pages in SHARED.
genre-model: export SHARED ?= $(abspath ../shared)
genre-model: $(DEPENDENCIES)
	tsx test/conformance/genre-learn.ts
	prettier --log-level warn --write lib/html/genre/weights.json

lint: $(DEPENDENCIES)
	eslint --config .eslint.config.js .
	prettier --check .

typecheck: $(DEPENDENCIES)
	tsc
	tsc --project lib/stages/render/in-page

format: $(DEPENDENCIES)
	prettier --log-level warn --write .

# Rewrites the OPTIONS section of each manual page from its command's option table, and package.json's list of pages.
man: $(DEPENDENCIES)
	tsx lib/build/update-manual.ts

clean:
	rm -rf dist .tap demo-output
