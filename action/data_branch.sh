# The data branch, in a repository of its own that needs none of the checkout's credentials.
# shellcheck shell=bash disable=SC2154

remote=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git
ref=refs/heads/$INPUT_DATA_BRANCH

data_git() {
  # Through the environment, the token is in no file and on no command line.
  GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraheader \
    GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$GH_TOKEN" | base64 -w0)" \
    git -C "$data" -c user.name='github-actions[bot]' \
    -c user.email='41898282+github-actions[bot]@users.noreply.github.com' "$@"
}

# Makes $data the branch as it is now, and sets $tip, which is empty when there is no branch yet.
fetch_data() {
  [[ -d $data/.git ]] || git init --quiet --initial-branch=data "$data"
  local status=0
  data_git ls-remote --exit-code "$remote" "$ref" >/dev/null || status=$?
  case $status in
    0)
      data_git fetch --quiet --no-tags --depth=1 "$remote" "$ref"
      data_git reset --quiet --hard FETCH_HEAD
      tip=$(data_git rev-parse HEAD)
      ;;
    2)
      rm -rf "$data"
      git init --quiet --initial-branch=data "$data"
      tip=
      ;;
    # Taking an outage for an empty history would pass every run as a first one.
    *) fail "cannot read the branch $INPUT_DATA_BRANCH" ;;
  esac
}

# Calls the function $1, which commits in $data or leaves it alone, and pushes the result. When
# another job pushed first, the function is called again on top of that job's commit.
update_data() {
  local refusals=0 base
  while true; do
    base=$tip
    "$1"
    [[ $(data_git rev-parse --verify --quiet HEAD) != "$base" ]] || return 0
    data_git push --quiet "$remote" "HEAD:$ref" && return 0
    sleep "0.$((RANDOM % 10))"
    fetch_data
    # Each lost race is another job's win, so only pushes that fail on an unmoved branch count.
    if [[ $tip == "$base" ]] && ((++refusals == 3)); then
      fail "cannot push to $INPUT_DATA_BRANCH; it needs contents: write, and no rule against it"
    fi
  done
}
