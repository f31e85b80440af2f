# Which commit this workflow run tested, and whether it is of the main branch, a tag or neither.
# shellcheck shell=bash

# Runs git in the folder $1. In a container it has another owner, and git would see no checkout.
ask_folder() {
  git -C "$1" -c "safe.directory=$1" "${@:2}" 2>/dev/null || true
}

# Prints the folder of the tested checkout. A job may keep several of this repository under `path:`,
# and then one that is not at the event's commit may be what it tested.
checkout_folder() {
  local found=$PWD folder origin branch
  if [[ ! -e .git ]]; then
    for folder in "$PWD"/*/.git "$PWD"/*/*/.git; do
      folder=${folder%/.git}
      origin=$(ask_folder "$folder" remote get-url origin)
      branch=$(ask_folder "$folder" branch --show-current)
      [[ ${origin%.git} == *[/:]"$GITHUB_REPOSITORY" ]] || continue
      [[ $branch != "$INPUT_DATA_BRANCH" && $branch != "${INPUT_PAGES_BRANCH:-gh-pages}" ]] || continue
      [[ $(ask_folder "$folder" rev-parse HEAD) == "$GITHUB_SHA" ]] || found=$folder
    done
  fi
  echo "$found"
}

ask_checkout() {
  ask_folder "$(checkout_folder)" "$@"
}

# Prints the field $1 of the workflow run that this one follows.
followed_run() {
  jq -r ".workflow_run.$1 // empty" "$GITHUB_EVENT_PATH"
}

# Prints the ref that the event is about, or nothing for a pull request or a fork. GITHUB_REF alone
# will not do: some events set it to the default branch whatever they are about.
event_ref() {
  local event=$GITHUB_EVENT_NAME ref=$GITHUB_REF
  if [[ $event == workflow_run ]]; then
    [[ $(followed_run head_repository.full_name) == "$GITHUB_REPOSITORY" ]] || return 0
    event=$(followed_run event)
    ref=refs/heads/$(followed_run head_branch)
  fi
  case $event in
    pull_request* | merge_group | issue_comment | workflow_run) ;;
    *) echo "$ref" ;;
  esac
}

# Prints the checkout's commit, which a job may choose freely, or the event's if it chose none.
tested_commit() {
  local head
  head=$(ask_checkout rev-parse --verify --quiet HEAD)
  if [[ $GITHUB_EVENT_NAME == workflow_run && ${head:-$GITHUB_SHA} == "$GITHUB_SHA" ]]; then
    followed_run head_sha
  else
    echo "${head:-$GITHUB_SHA}"
  fi
}

# Prints how the commit $2 stands to the branch $1: identical, behind, ahead, diverged or unknown.
standing() {
  gh api "repos/$GITHUB_REPOSITORY/compare/$1...$2?per_page=1" --jq .status 2>"$work/errors" && return
  grep -qF 'HTTP 404' "$work/errors" ||
    fail "cannot tell whether the commit $2 is on the branch $1: $(<"$work/errors")"
  echo unknown
}

# Prints main, tag or other, for the main branch $1 and the tested commit $2.
run_kind() {
  local main=refs/heads/$1 commit=$2 ref checked_out status
  ref=$(event_ref)
  checked_out=$(ask_checkout symbolic-ref --quiet HEAD)
  if [[ ${checked_out:-$main} != "$main" || ($ref != "$main" && $ref != refs/tags/*) ]]; then
    echo other
  elif [[ $commit == "$GITHUB_SHA" && $ref == refs/tags/* ]]; then
    echo tag
  elif [[ $commit == "$GITHUB_SHA" && $GITHUB_REF == "$main" ]]; then
    echo main
  else
    status=$(standing "$1" "$commit") || exit
    if [[ $status == identical ]] || { [[ $status == behind ]] && was_newest "$commit"; }; then
      echo main
    else
      echo other
    fi
  fi
}

# Whether the commit $1, which the main branch has since left behind, was taken as its newest. An
# old one that the job picked out would become the baseline of every later run.
was_newest() {
  [[ $(ask_checkout symbolic-ref --quiet HEAD) ]] ||
    [[ $GITHUB_EVENT_NAME == workflow_run && $1 == "$(followed_run head_sha)" ]]
}

# Prints the branch to store a tag's run under: the main branch $1 if that holds the tagged commit,
# else the tag's own name, which keeps a hotfix of an old release out of the main line.
branch_of_tag() {
  local status tag=${GITHUB_REF#refs/tags/}
  status=$(standing "$1" "$GITHUB_SHA") || exit
  if [[ $status == identical || $status == behind ]]; then
    echo "$1"
  elif [[ $tag == "$1" || $tag =~ ^(main|master)$ ]]; then
    echo "tags/$tag"
  else
    echo "$tag"
  fi
}
