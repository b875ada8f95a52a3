#!/usr/bin/env bash
# Crawls $URL to a corpus and a word list in the folder $1. Stop it and run it again, and it carries on.
set -euo pipefail
mkdir -p "$1"

# Status 75 says that some pages must wait for a later run; the rest is there.
crawl "$URL" --out "$1/corpus.ndjson" || [ $? = 75 ]
words --plain "$1/corpus.ndjson" > "$1/words.txt"

echo "$(wc -l < "$1/corpus.ndjson") pages in $1/corpus.ndjson"
echo "$(wc -l < "$1/words.txt") words in $1/words.txt"
