#!/usr/bin/env bash
# Usage: words-parallel.sh FOLDER [OPTION OF PARALLEL]... > words.ndjson
# Counts the words of the main texts in a folder of WARC files with GNU parallel, one job for each file.
# With --sshlogin, the other machines need the commands on PATH and the folder at the same path.
set -euo pipefail

folder=$(realpath "$1")
shift
counts=$(mktemp)
trap 'rm "$counts"' EXIT

# A failed job stops everything, so that no list is written with a file missing from it.
export PARALLEL_SHELL=bash
find -L "$folder" -type f \( -name '*.warc' -o -name '*.warc.gz' \) -print0 |
  parallel --null --halt now,fail=1 "$@" 'set -o pipefail; extract --fields text {} | words' > "$counts"
words < "$counts"
