#!/usr/bin/env bash
# Deploys the uploaded site under the data branch's new commit.
#
# actions/deploy-pages always names the workflow's commit, and Pages is reported to keep the old
# site when a commit is deployed again (actions/deploy-pages#383). Nightly runs and release tags
# would then never show.
source "$GITHUB_ACTION_PATH/action/common.sh"

[[ ${ACTIONS_ID_TOKEN_REQUEST_URL:-} ]] || fail "publishing needs the permission id-token: write"
deployments=repos/$GITHUB_REPOSITORY/pages/deployments

request=$(echo "Authorization: Bearer $ACTIONS_ID_TOKEN_REQUEST_TOKEN" |
  curl --silent --show-error --fail --retry 3 --header @- "$ACTIONS_ID_TOKEN_REQUEST_URL" |
  jq '{artifact_id: (env.ARTIFACT | tonumber), pages_build_version: env.COMMIT, oidc_token: .value}')
id=$(gh api "$deployments" --method POST --input - --jq '.id // env.COMMIT' <<<"$request") ||
  fail "Pages refused the site; it needs pages: write, and GitHub Actions as the source of Pages"

# Pages gives up after ten minutes.
for _ in {1..120}; do
  status=$(gh api "$deployments/$id" --jq .status) || status=unknown
  case $status in
    succeed) exit 0 ;;
    deployment_failed | deployment_content_failed | deployment_cancelled | deployment_lost) break ;;
  esac
  sleep 5
done
fail "Pages did not deploy the site; its last status was $status"
