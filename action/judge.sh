#!/usr/bin/env bash
# Judges the results against the history, and writes the job summary.
source "$GITHUB_ACTION_PATH/action/common.sh"

mapfile -d '' files <"$results"
chosen=("$history" "${files[@]/#/--new=}")
# Stored files state their own; naming them again would make them read as other runs.
if [[ ${files[0]} != "$history"/* ]]; then
  chosen+=(${INPUT_SUITE:+"--suite=$INPUT_SUITE"} ${INPUT_VARIANT:+"--variant=$INPUT_VARIANT"})
fi

# A file of its own, since a job may use the action more than once.
report=$(mktemp "$work/report-XXXXXX.md")
evalpages report "${chosen[@]}" --format=markdown ${SITE_URL:+"--site-url=$SITE_URL"} >"$report"
cat "$report" >>"$GITHUB_STEP_SUMMARY"
set_output report "$report"

decision=$(evalpages report "${chosen[@]}" --format=json 2>/dev/null |
  jq -r '[.runs[].decision.outcome] | max_by({ship: 0, investigate: 1, fix_first: 2}[.])')
set_output decision "$decision"

if [[ $INPUT_FAIL_ON != never ]]; then
  status=0
  evalpages check "${chosen[@]}" "--fail-on=$INPUT_FAIL_ON" || status=$?
  ((status < 2)) || exit "$status"
  ((status == 0)) || set_output failed true
fi
