#!/usr/bin/env bash
# Judges the results against the history, and writes their report and their page.
source "$GITHUB_ACTION_PATH/action/common.sh"

mapfile -d '' files <"$results"
chosen=("$history" "${files[@]/#/--new=}")
# Stored files state their own; naming them again would make them read as other runs.
if [[ ${files[0]} != "$history"/* ]]; then
  chosen+=(${INPUT_SUITE:+"--suite=$INPUT_SUITE"} ${INPUT_VARIANT:+"--variant=$INPUT_VARIANT"})
fi

# Prints the status of `check` when it fails on the decision $1. A 2 that follows a decision is a
# question about a score's direction, which the report asks too.
check_status() {
  local status=0 decisions
  decisions=$(evalpages check "${chosen[@]}" "--fail-on=$1") || status=$?
  echo "$decisions" >&2
  if ((status > 2)) || [[ $status == 2 && -z $decisions ]]; then
    fail "the results could not be judged; the lines above give the cause"
  fi
  echo "$status"
}

# First, and whatever fail-on says: a check that could not be made must show no decision.
decision=ship
status=$(check_status investigate)
if ((status == 2)); then
  decision=investigate
elif ((status == 1)); then
  decision=investigate
  status=$(check_status fix_first 2>/dev/null)
  ((status == 0)) || decision=fix_first
fi
set_output decision "$decision"

# A file of its own, since a job may use the action more than once.
report=$(mktemp "$work/report-XXXXXX.md")
if [[ $UNMASKED ]]; then
  echo "The evals' decision is $decision. The report needs the variables of redact.env." >"$report"
else
  evalpages report "${chosen[@]}" --format=markdown ${SITE_URL:+"--site-url=$SITE_URL"} >"$report"
  if grep -qF 'evalpages accept ' "$report"; then
    # shellcheck disable=SC2016 # the backticks are Markdown
    printf '\nTo accept, check `%s` out into a folder, add `--runs FOLDER`, and push the review.\n' \
      "$INPUT_DATA_BRANCH" >>"$report"
  fi
  # Its name becomes the artifact's, which no other job or attempt of the workflow run may have.
  page=$(mktemp "$work/evals-XXXXXX.html")
  evalpages report "${chosen[@]}" --format=html ${SITE_URL:+"--site-url=$SITE_URL"} >"$page"
  set_output page "$page"
fi
set_output report "$report"

if [[ $status == 2 || ($INPUT_FAIL_ON != never && $decision =~ ^(fix_first|$INPUT_FAIL_ON)$) ]]; then
  set_output failed true
elif [[ $decision != ship ]]; then
  echo "::warning::The evals' decision is $decision. The job summary gives the reasons."
fi
