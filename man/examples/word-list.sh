#!/usr/bin/env bash
# Usage: word-list.sh URL [SECONDS]
# Crawls for that long, then writes words.txt from every page so far. Each run carries on from the last.
set -euo pipefail

# 124 is timeout's status, and 75 leaves some pages for the next run.
timeout "${2:-60}" crawl "$1" --text full --fields url,text --out pages.ndjson || [[ $? =~ ^(124|75)$ ]]
words --plain pages.ndjson > words.txt.new
mv words.txt.new words.txt
