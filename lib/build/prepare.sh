#!/usr/bin/env bash
# npm's `prepare`: builds the package after `npm install`, before `npm pack`, and in the clone of a git URL.
set -euo pipefail

# For `npm install -g git+URL`, npm links its clone into the global folder and then deletes the clone.
if [[ $PWD == */_cacache/tmp/git-clone* && ${npm_config_global_prefix-}/lib/node_modules/crawlpipe -ef . ]]; then
  echo 'crawlpipe: npm would leave a broken link; run npm pack on the URL, and install that file' >&2
  exit 1
fi
# `npm pack` and global installations come here without the tools that the build needs.
[ -x node_modules/.bin/tsx ] ||
  npm install --global=false --location=project --prefix . --no-save --include=dev --ignore-scripts >&2
make package >&2
