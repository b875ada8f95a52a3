#!/usr/bin/env bash
# Puts the benchmark's sites and peers into the folder $1, outside the project's dependencies.
# Needs Debian, with nginx, wget, wget2, GNU time and openssl installed, and micromamba.
set -euo pipefail
for tool in nginx wget wget2 /usr/bin/time openssl micromamba apt-get; do
  command -v "$tool" >/dev/null || { echo "make bench needs $tool" >&2; exit 1; }
done
mkdir -p "$1" && cd "$1"

site() { # NAME PACKAGE FOLDER
  [ -d "sites/$1" ] && return
  rm -rf unpacked && mkdir -p unpacked sites
  (cd unpacked && apt-get download "$2" && dpkg -x ./*.deb .)
  find unpacked -xtype l -delete
  cp -rL "unpacked/usr/share/doc/$3" "sites/$1"
  rm -rf unpacked
}
site pg postgresql-doc-15 postgresql-doc-15/html
site py python3.11-doc python3.11/html
site hb debian-handbook debian-handbook/html
site sqlite sqlite3-doc sqlite3
(cd sites/hb && for language in */; do echo "<a href=\"${language}index.html\">$language</a>"; done > index.html)
mkdir -p sites/pg10
(cd sites/pg10 && for copy in {0..9}; do ln -sfn ../pg "$copy"; echo "<a href=\"$copy/index.html\">$copy</a>"; done > index.html)

[ -f server.pem ] || openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 3650 \
  -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1 -keyout server.key -out server.pem 2>/dev/null
[ -x python/bin/scrapy ] || micromamba create -y -q -p "$PWD/python" -c conda-forge scrapy lxml parsel
[ -d node_modules/linkedom ] ||
  npm install --prefix . --ignore-scripts --no-audit @crawlee/cheerio@3 @spider-rs/spider-rs@0.0.157 @mozilla/readability linkedom
[ -d node_modules/react-router ] ||
  npm install --prefix . --ignore-scripts --no-audit @crawlee/playwright@3 playwright react@19 react-dom@19 react-router@8
