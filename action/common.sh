# What every step shares. It all lives outside the checkout, which the action leaves as it is.
# shellcheck shell=bash disable=SC2034
set -euo pipefail

work=$RUNNER_TEMP/evalpages
# The same place in every job, since the build cache is keyed on it.
history=$work/runs
data=$history/_stored
# The files that the next step is about, with a NUL after each.
results=$work/results
summary=$work/summary.md
export EVALPAGES_CACHE=$work/cache
# Left alone, gh sends the job's token to github.com, or to any host that the job has named.
export GH_HOST=${GITHUB_SERVER_URL#*://} GH_ENTERPRISE_TOKEN=${GH_TOKEN:-}

fail() {
  local message=${1//%/%25}
  echo "::error::${message//[$'\r\n']/ }" >&2
  exit 2
}

set_output() {
  [[ $2 != *[$'\r\n']* ]] || fail "$1 must be one line"
  echo "$1=$2" >>"$GITHUB_OUTPUT"
}

# Python finds its own library only in the place that it was built for, which a self-hosted
# runner's tool cache is not. The job's environment stays as it is.
with_library() {
  LD_LIBRARY_PATH=$work/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$@"
}

# A value is joined to its option with "=", so that it cannot be read as another option.
evalpages() {
  with_library "$work/venv/bin/evalpages" "$1" ${INPUT_CONFIG:+"--config=$INPUT_CONFIG"} "${@:2}"
}

build_site() {
  evalpages build "$history" "--output=$work/site" ${SITE_URL:+"--site-url=$SITE_URL"}
}
