# Sourced by the crontab line, because cron gives a job a bare PATH, no locale and none of your variables.
# PATH must lead to node and to the commands: see `command -v node crawl`.
export PATH="$HOME/.local/bin:/usr/local/bin:/usr/bin:/bin"
export LC_ALL=C.UTF-8
export CRAWLPIPE_USER_AGENT='mothlist (me@example.org)'
export CRAWLPIPE_LOG=requests.csv
START=https://example.org/
