#!/usr/bin/env bash
# Checks the inputs, gathers the history and chooses the later steps.
source "$GITHUB_ACTION_PATH/action/common.sh"
source "$GITHUB_ACTION_PATH/action/branches.sh"
source "$GITHUB_ACTION_PATH/action/known_issues.sh"
source "$GITHUB_ACTION_PATH/action/run_kind.sh"

check_inputs() {
  [[ $INPUT_PUBLISH =~ ^(true|false)$ ]] || fail "publish must be true or false"
  [[ $INPUT_COMMENT =~ ^(true|false)$ ]] || fail "comment must be true or false"
  [[ $INPUT_STORE_FULL_TEXT =~ ^(true|false)$ ]] || fail "store-full-text must be true or false"
  [[ $INPUT_FAIL_ON =~ ^(fix_first|investigate|never)$ ]] ||
    fail "fail-on must be fix_first, investigate or never"
  check_branch data-branch "$INPUT_DATA_BRANCH"
  [[ -z $INPUT_PAGES_BRANCH ]] || check_branch pages-branch "$INPUT_PAGES_BRANCH"
  [[ $INPUT_PAGES_BRANCH != "$INPUT_DATA_BRANCH" ]] || fail "pages-branch must not be the data branch"
  local name='[A-Za-z0-9][A-Za-z0-9._-]*'
  [[ $INPUT_PAGES_FOLDER =~ ^$name(/$name)*$ ]] ||
    fail "pages-folder must name a folder, such as evals or docs/evals"
}

# $1 is the input that names the branch $2.
check_branch() {
  git check-ref-format "refs/heads/$2" || fail "$1 is not a valid branch name"
  [[ refs/heads/$2 != "$GITHUB_REF" ]] || fail "$1 must not be the branch that the job runs on"
}

list_results() {
  local pattern path found
  while read -r pattern; do
    [[ $pattern ]] || continue
    found=("$pattern")
    [[ -e $pattern ]] || mapfile -t found < <(shopt -s globstar && compgen -G "$pattern")
    ((${#found[@]})) || fail "no file matches the results $pattern; did the evals crash?"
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
  fetch_branch "$data" "$INPUT_DATA_BRANCH"
  if [[ -d $committed ]]; then
    # The data branch has its own _attachments. A committed run finds its files beside itself.
    find "$committed" -mindepth 1 -maxdepth 1 ! -name _attachments -exec ln -s -t "$history" {} +
  elif [[ -e $committed ]]; then
    ln -s -t "$history" "$committed"
  fi
  gather_known_issues
}

setting() {
  jq -r ".$1 // empty" <<<"$settings"
}

# What has been pushed cannot be taken back, and anyone can read a public repository's branches.
check_storing() {
  [[ $is_private == true || $(setting text) == all || $INPUT_STORE_FULL_TEXT == true ]] ||
    fail "nothing was stored: publish.text withholds text that anyone could read on the branch \
$INPUT_DATA_BRANCH of this public repository. Use a private one, or set store-full-text: true"
}

# Prints a pattern for the stored attachments that the site may withhold and the branch would show.
private_files() {
  [[ $is_private != true && $INPUT_STORE_FULL_TEXT != true ]] || return 0
  case $(setting attachments) in
    all) ;;
    '') echo '*.bin' ;; # neither text nor an image, so it cannot be checked for secrets
    *) echo '*' ;;
  esac
}

# Prints the site's address, if Pages has one. On a branch, the site is in a folder.
pages_address() {
  local address source
  address=$(jq -r '.html_url // empty' <<<"$pages")
  if [[ $address && ($INPUT_PAGES_BRANCH || $served_branch) ]]; then
    source=$(jq -r '.source.path // "/"' <<<"$pages")
    address=${address%/}/${INPUT_PAGES_FOLDER#"${source#/}/"}/
  fi
  echo "$address"
}

# Prints why the site must not be deployed, if there is a reason.
reason_not_to_publish() {
  if [[ -z $INPUT_PAGES_BRANCH && $(jq -r .build_type <<<"$pages") == legacy ]]; then
    echo "Pages serves a branch, and a deployment would replace that site." \
      "Set pages-branch to publish beside it, or set the source of Pages to GitHub Actions"
  elif [[ $is_private == true && $(jq .public <<<"$pages") != false &&
    -z $(setting is_text_chosen) ]]; then
    echo "the repository is private, but anyone can read its Pages site." \
      "Choose what it shows: set publish.text to numbers, failures or all in the settings"
  fi
}

check_inputs
settings=$(with_library "$work/venv/bin/python" -I "$GITHUB_ACTION_PATH/action/read_settings.py" \
  "$INPUT_CONFIG" "$INPUT_SITE_URL")
committed=$(setting runs)
unmasked=$(setting unset_variables)

repository=$(gh api "repos/$GITHUB_REPOSITORY") ||
  fail "cannot read the repository's default branch and visibility"
is_private=$(jq .private <<<"$repository")
main_branch=$(setting main_branch)
[[ $main_branch ]] || main_branch=$(jq -r .default_branch <<<"$repository")
[[ $INPUT_DATA_BRANCH != "$main_branch" ]] || fail "data-branch must not be the main branch"
[[ $INPUT_PAGES_BRANCH != "$main_branch" ]] || fail "pages-branch must not be the main branch"

# Pages may be off, or the job may lack pages: read. The site then counts as public.
pages=$(gh api "repos/$GITHUB_REPOSITORY/pages" 2>/dev/null) || pages='{}'
served_branch=$(jq -r 'select(.build_type == "legacy") | .source.branch // empty' <<<"$pages")
site_url=$(setting site_url)
[[ $site_url ]] || site_url=$(pages_address)

list_results >"$results"
[[ -s $results || $INPUT_PUBLISH == true ]] || fail "give results, or publish: true, or both"
gather_history

set_output runs "$history"
set_output site-url "$site_url"
[[ ! -s $results ]] || set_output judge true
# Unset, the setting stands for both main and master, which a renamed branch needs.
if [[ ! $main_branch =~ ^(main|master)$ ]]; then
  echo "EVALPAGES_MAIN_BRANCH=$main_branch" >>"$GITHUB_ENV"
fi

commit=$(tested_commit)
kind=$(run_kind "$main_branch" "$commit")
if [[ $kind == other ]]; then
  echo "Nothing is stored or published, since this run is not of $main_branch or a tag." \
    "It tested the commit $commit."
  # A fork gets no secrets, so this must not fail.
  if [[ $unmasked ]]; then
    echo "::warning::No comment is written, and the summary gives only the decision," \
      "since redact.env names $unmasked, unset in this step."
    set_output unmasked true
  elif [[ -s $results && $PULL_REQUEST ]]; then
    set_output comment "$INPUT_COMMENT"
  fi
  exit 0
fi

[[ -z $unmasked ]] || fail "redact.env names $unmasked; set it under this step's env"
if [[ -s $results ]]; then
  check_storing
  set_output store true
  set_output commit "$commit"
  set_output private-files "$(private_files)"
  if [[ $kind == tag ]]; then
    branch=$(branch_of_tag "$main_branch")
    set_output branch "$branch"
  fi
fi
set_output publish "$INPUT_PUBLISH"
if [[ $INPUT_PUBLISH == true && $INPUT_PAGES_BRANCH ]]; then
  set_output way push
  set_output served-branch "$served_branch"
elif [[ $INPUT_PUBLISH == true ]]; then
  set_output way deploy
fi
# Left for the step that builds to act on, so that the results are stored and judged all the same.
set_output refusal "$(reason_not_to_publish)"
