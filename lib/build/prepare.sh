#!/usr/bin/env bash
# npm's `prepare`: builds the package after `npm install`, before `npm pack`, and in the clone of a git URL.
set -euo pipefail

# `npm pack` and global installations come here without the tools that the build needs.
install_tools() {
  [ -x node_modules/.bin/tsx ] ||
    npm install --global=false --location=project --prefix . --no-save --include=dev "$@" >&2
}

if [[ $PWD == */_cacache/tmp/git-clone* ]]; then
  # For `npm install -g git+URL`, npm links its clone into the global folder and then deletes the clone.
  if [ "${npm_config_global_prefix-}/lib/node_modules/crawlpipe" -ef . ]; then
    echo 'crawlpipe: npm would leave a broken link; add --install-links to npm install -g' >&2
    exit 1
  fi
  # The clone is thrown away, so SQLite need not be compiled in it.
  install_tools --ignore-scripts
else
  install_tools
fi
make package >&2
