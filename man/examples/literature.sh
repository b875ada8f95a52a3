#!/usr/bin/env bash
# Usage: literature.sh QUERY [FETCH-API OPTION]...
# The works that OpenAlex finds, their open PDFs, the text of those, and a table of the works that gave none.
# For more than 100 works, set OPENALEX_API_KEY.
set -euo pipefail

fetch-api openalex --search "$1" --out works.ndjson "${@:2}"
dedupe --by doi works.ndjson | fetch-files --dir pdf --expect pdf > files.ndjson || [ $? = 75 ]
jq -c 'select(.path)' files.ndjson | extract --files-in pdf --fields doi,title,text > texts.ndjson
jq -c 'select(.error) | {doi, title, reason: .error.message}' files.ndjson | dedupe --by doi --format csv > missing.csv
