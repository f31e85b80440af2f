# Branches that the action writes, each in a repository of its own that needs none of the
# checkout's credentials. Every function takes that repository's folder first.
# shellcheck shell=bash disable=SC2154

remote=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git

git_in() {
  # Through the environment, the token is in no file and on no command line. It is tied to the
  # server's address, and git would take it along if it followed a redirect.
  GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.$GITHUB_SERVER_URL/.extraheader \
    GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$GH_TOKEN" | base64 -w0)" \
    git -C "$1" -c http.followRedirects=false -c user.name='github-actions[bot]' \
    -c user.email='41898282+github-actions[bot]@users.noreply.github.com' "${@:2}"
}

# Prints the newest commit, or nothing when there is none.
tip_of() {
  git_in "$1" rev-parse --verify --quiet HEAD || true
}

start_repository() {
  git init --quiet --initial-branch=work "$1"
  # Pages serves what is committed, so a filter such as Git LFS would publish pointers.
  if [[ $1 != "$data" ]]; then
    mkdir -p "$1/.git/info"
    echo '* -text -filter -ident !working-tree-encoding' >"$1/.git/info/attributes"
  fi
  # The data branch lies within the history, and evalpages takes this file only at the top.
  [[ $1 != "$data" ]] || git -C "$1" sparse-checkout set --no-cone '/*' '!/known-issues.yml'
}

# Makes the folder hold the branch $2 as it is now. It is empty when there is no such branch yet.
fetch_branch() {
  local folder=$1 ref=refs/heads/$2 status=0
  [[ -d $folder/.git ]] || start_repository "$folder"
  git_in "$folder" ls-remote --exit-code "$remote" "$ref" >/dev/null || status=$?
  case $status in
    0)
      git_in "$folder" fetch --quiet --no-tags --depth=1 "$remote" "$ref"
      git_in "$folder" reset --quiet --hard FETCH_HEAD
      ;;
    2)
      rm -rf "$folder"
      start_repository "$folder"
      ;;
    # Taking an outage for an empty history would pass every run as a first one.
    *) fail "cannot read the branch $2" ;;
  esac
}

# Commits what has changed in the folder, if anything has, with the message $2.
commit_changes() {
  local too_large
  too_large=$(find "$1" -name .git -prune -o -type f -size +100M -printf '%P\n' -quit)
  [[ -z $too_large ]] || fail "nothing was pushed: $too_large is over GitHub's limit of 100 MiB"
  git_in "$1" add --all --force
  git_in "$1" diff --cached --quiet || git_in "$1" commit --quiet -m "$2"
}

# Fetches the branch $2, calls the function $3, which may commit, and pushes the result. When
# another job pushed first, the function is called again on top of that job's commit.
update_branch() {
  local folder=$1 branch=$2 change=$3 refusals=0 base
  fetch_branch "$folder" "$branch"
  while true; do
    base=$(tip_of "$folder")
    "$change"
    [[ $(tip_of "$folder") != "$base" ]] || return 0
    git_in "$folder" push --quiet "$remote" "HEAD:refs/heads/$branch" && return 0
    sleep "0.$((RANDOM % 10))"
    fetch_branch "$folder" "$branch"
    # Each lost race is another job's win, so only pushes that fail on an unmoved branch count.
    if [[ $(tip_of "$folder") == "$base" ]] && ((++refusals == 3)); then
      fail "cannot push to $branch, for the reason that git gives above. \
The job needs contents: write, and no rule against the push"
    fi
  done
}
