#!/usr/bin/env bash
# Usage: checklist.sh SPEC URL
# Follows a checklist site down from one page, and writes its table and its tree.
set -euo pipefail

crawl --spec "$1" "$2" --out layers.ndjson || [ $? = 75 ]
taxa-join --format csv layers.ndjson > checklist.csv
taxa-join --format tree layers.ndjson > checklist.txt
