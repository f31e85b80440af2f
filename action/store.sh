#!/usr/bin/env bash
# Stores the results on the data branch, and leaves the stored files as the ones to judge.
source "$GITHUB_ACTION_PATH/action/common.sh"
source "$GITHUB_ACTION_PATH/action/branches.sh"
source "$GITHUB_ACTION_PATH/action/known_issues.sh"

# `add` takes the commit and the tag from these, and the job may have tested another commit.
[[ $COMMIT == "$GITHUB_SHA" ]] || export GITHUB_SHA=$COMMIT GITHUB_REF_TYPE=branch

mapfile -d '' files <"$results"
# Relative, because `add` masks the paths it prints and the settings may mask home folders.
runs=$(realpath --relative-to=. "$history")

check_attachments() {
  [[ $PRIVATE_FILES && -d $history/_attachments ]] || return 0
  [[ -z $(find "$history/_attachments" -type f -name "$PRIVATE_FILES" -print -quit) ]] ||
    fail "nothing was stored: publish.attachments withholds files that anyone could read on the \
branch $INPUT_DATA_BRANCH of this public repository. Use a private one, or set store-full-text: true"
}

# GitHub refuses a file over 100 MiB.
pack_large_runs() {
  local large file
  mapfile -d '' large < <(find "$history" -maxdepth 1 -type f -name '*.json' -size +100M -print0)
  for file in "${large[@]}"; do
    gzip --no-name "$file"
    # Once pushed, a file that cannot be read would stop every later job.
    evalpages validate "$file.gz" >/dev/null ||
      fail "nothing was stored: ${file##*/} is over GitHub's limit of 100 MiB, and cannot be packed"
  done
}

# What `add` wrote is the only plain files at the top of the history; the rest are links.
move_to_data() {
  local file target
  for file in "$history"/* "$history"/_attachments/*; do
    [[ -f $file && ! -L $file ]] || continue
    target=$data/${file#"$history"/}
    [[ ! -e $target ]] || cmp --silent "$file" "$target" ||
      fail "nothing was stored: the branch $INPUT_DATA_BRANCH has another ${file##*/} already"
    mkdir -p "$(dirname "$target")"
    mv "$file" "$target"
  done
}

# Adding afresh on each try, rather than rebasing, lets `add` see the ids that other jobs took.
add_results() {
  added=$(evalpages add "--runs=$runs" \
    ${INPUT_SUITE:+"--suite=$INPUT_SUITE"} ${INPUT_VARIANT:+"--variant=$INPUT_VARIANT"} \
    ${INPUT_VERSION:+"--version=$INPUT_VERSION"} ${INPUT_ID:+"--id=$INPUT_ID"} \
    ${BRANCH:+"--branch=$BRANCH"} -- "${files[@]}")
  check_attachments
  pack_large_runs
  move_to_data
  # A tag may be of an old commit, with the known issues of its day.
  [[ $BRANCH ]] || copy_known_issues
  commit_changes "$data" "Store results of $GITHUB_SHA"
}

update_branch "$data" "$INPUT_DATA_BRANCH" add_results

# Each line of `add` ends with the path of a file, which may since have moved into $data and been packed.
while IFS= read -r line; do
  echo "$line"
  name=${line##*" as $runs/"}
  file=$history/$name
  [[ -f $file ]] || file=$data/$name
  [[ -f $file ]] || file=$file.gz
  printf '%s\0' "$file" >&3
done <<<"$added" 3>"$results"
