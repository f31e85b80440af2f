#!/usr/bin/env bash
# Checks the inputs, gathers the history and chooses the later steps.
source "$GITHUB_ACTION_PATH/action/common.sh"
source "$GITHUB_ACTION_PATH/action/data_branch.sh"

check_inputs() {
  [[ $INPUT_PUBLISH =~ ^(true|false)$ ]] || fail "publish must be true or false"
  [[ $INPUT_COMMENT =~ ^(true|false)$ ]] || fail "comment must be true or false"
  [[ $INPUT_FAIL_ON =~ ^(fix_first|investigate|never)$ ]] ||
    fail "fail-on must be fix_first, investigate or never"
  git check-ref-format "$ref" || fail "data-branch is not a valid branch name"
  [[ $ref != "$GITHUB_REF" ]] || fail "data-branch must not be the branch that the job runs on"
}

list_results() {
  local pattern path found
  while read -r pattern; do
    [[ $pattern ]] || continue
    found=("$pattern")
    [[ -e $pattern ]] || mapfile -t found < <(shopt -s globstar && compgen -G "$pattern")
    ((${#found[@]})) || fail "no file matches the results $pattern"
    for path in "${found[@]}"; do
      [[ $(realpath -- "$path")/ != "$committed"/* ]] ||
        fail "$path is in the runs folder and would count twice; write new results elsewhere"
      printf '%s\0' "$path"
    done
  done <<<"$INPUT_RESULTS"
}

# Links keep each committed file's path under the runs folder, from which its id may come.
gather_history() {
  rm -rf "$history"
  mkdir -p "$history"
  fetch_data
  if [[ -d $committed ]]; then
    find "$committed" -mindepth 1 -maxdepth 1 -exec ln -s -t "$history" {} +
  elif [[ -e $committed ]]; then
    ln -s -t "$history" "$committed"
  fi
}

check_inputs
settings=$("$work/venv/bin/python" -I "$GITHUB_ACTION_PATH/action/read_settings.py" \
  "$INPUT_CONFIG" "$INPUT_SITE_URL")
mapfile -t settings <<<"$settings"
committed=${settings[0]}
site_url=${settings[1]:-}
unmasked=${settings[2]:-}
if [[ -z $site_url ]]; then
  site_url=$(gh api "repos/$GITHUB_REPOSITORY/pages" --jq .html_url 2>/dev/null) || site_url=
fi

list_results >"$results"
[[ -s $results || $INPUT_PUBLISH == true ]] || fail "give results, or publish: true, or both"
gather_history

set_output runs "$history"
set_output site-url "$site_url"
[[ ! -s $results ]] || set_output judge true
case $GITHUB_EVENT_NAME in
  pull_request* | merge_group)
    # A fork gets no secrets, so this must not fail; but GitHub masks nothing in a comment.
    if [[ $unmasked ]]; then
      echo "::warning::No comment is written, since redact.env names $unmasked, unset in this step."
    elif [[ -s $results && $PULL_REQUEST ]]; then
      set_output comment "$INPUT_COMMENT"
    fi
    ;;
  *)
    # What has been pushed or published cannot be taken back.
    [[ -z $unmasked ]] || fail "redact.env names $unmasked; set it under this step's env"
    [[ ! -s $results ]] || set_output store true
    set_output publish "$INPUT_PUBLISH"
    ;;
esac
