# Usage: make -f collection.mk -j8
# Turns each list NAME.urls into NAME.ndjson, and all of those into words.txt. Jobs share one delay for each host.
# Stop it in any way and run it again. After a change to EXTRACT here, pages are parsed anew with no request.

# A pipeline fails if any stage does.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c

EXTRACT := extract --fields url,title,text
export CRAWLPIPE_CACHE_DIR := cache
export CRAWLPIPE_LOG := requests.csv
DOCUMENTS := $(patsubst %.urls,%.ndjson,$(wildcard *.urls))

# Every file is written under another name first, so that not even kill -9 leaves a part that looks finished.
words.txt: $(DOCUMENTS)
	words --plain $^ > $@.part
	mv $@.part $@

# The pages themselves are in the cache; the stamp says that all were dealt with. Status 75 leaves it for later.
.PRECIOUS: %.fetched
%.fetched: %.urls
	fetch-polite --cache use --fields url < $< > /dev/null
	touch $@

%.ndjson: %.fetched $(MAKEFILE_LIST)
	fetch-polite --cache only < $*.urls | $(EXTRACT) > $@.part
	mv $@.part $@
