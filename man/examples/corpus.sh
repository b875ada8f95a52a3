#!/usr/bin/env bash
# Usage: corpus.sh URL [DATABASE]
# Keeps a table of a site's pages up to date. DATABASE can also be mariadb://USER@HOST/NAME or postgres://….
set -euo pipefail

crawl "$1" --sitemaps --revisit 7d --out corpus.ndjson || [ $? = 75 ]
dedupe --near corpus.ndjson |
  to-sql "${2:-sqlite:corpus.db}" --table pages --key url --prune --fields url,title,tags,lang,text
