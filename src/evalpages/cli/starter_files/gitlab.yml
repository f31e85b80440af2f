# Before the first push:
#   1. Point EVALPAGES_PACKAGE at your copy of evalpages.
#   2. Put your own command in the job "evals".
#   3. Under Settings > CI/CD > Job token permissions, allow Git push requests to the repository.

.evalpages:
  image: python:3.12
  variables:
    EVALPAGES_PACKAGE: git+https://github.com/OWNER/evalpages@main
    EVALPAGES_DATA_BRANCH: evalpages-data # holds the stored runs, and is created if absent
    EVALPAGES_COMMITTED: "runs" # reviews, known issues and runs that you commit yourself
    # Whoever can read the project can read the data branch, even what `publish` withholds.
    # Set this to "true" to store runs in a project that is not private.
    EVALPAGES_STORE_FULL_TEXT: "false"
    # A server of your own may show Pages to everyone. Set this to "true" once you have checked.
    EVALPAGES_PAGES_CHECKED: "false"
    GIT_DEPTH: "0" # a run's version comes from the tags
  before_script:
    - pip install --quiet "$EVALPAGES_PACKAGE"
    - |
      set -eo pipefail
      history=.evalpages-history
      main_branch="$CI_DEFAULT_BRANCH"
      [[ $main_branch =~ ^(main|master)$ ]] || export EVALPAGES_MAIN_BRANCH=$main_branch
      # A fork's merge request is judged by the history of the project that it is for.
      remote=$CI_SERVER_URL/${CI_MERGE_REQUEST_PROJECT_PATH:-$CI_PROJECT_PATH}.git

      fail() { echo "error: $1" >&2; exit 2; }

      evalpages() { command evalpages "$@"; }

      # The token is in no address, file or command line, and only this server is given it.
      git_with_token() {
        local helper='!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f'
        git -c credential.helper= -c "credential.$CI_SERVER_URL.helper=$helper" "$@"
      }

      # The data branch as it is now, with links to the committed files.
      fetch_history() {
        local ref=refs/heads/$EVALPAGES_DATA_BRANCH status=0
        rm -rf "$history"
        git init --quiet --initial-branch=work "$history"
        git_with_token ls-remote --exit-code "$remote" "$ref" >/dev/null || status=$?
        case $status in
          0) git_with_token -C "$history" pull --quiet --no-tags --depth=1 "$remote" "$ref" ;;
          2) echo "No run is stored yet." ;;
          # Taking an outage for an empty history would pass every run as a first one.
          *) fail "cannot read the branch $EVALPAGES_DATA_BRANCH" ;;
        esac
        if [[ -d $EVALPAGES_COMMITTED ]]; then
          find "$(realpath "$EVALPAGES_COMMITTED")" -mindepth 1 -maxdepth 1 \
            ! -name _attachments -exec ln -s -t "$history" {} +
        fi
      }

evals:
  extends: .evalpages
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_TAG =~ /^v/
  script:
    # An old file must not stand in for a crashed eval.
    - rm -rf results evalpages-junit.xml evalpages-report.html && mkdir results

    # Your command. Keep "|| true": many tools exit non-zero when one item fails.
    - echo "Replace this line with a command that writes result files to results/" || true

    # Store the run, unless it is of a merge request.
    - |
      judged=(--new=results)
      store() {
        local added attempt flags=()
        [[ $CI_PROJECT_VISIBILITY == private || $EVALPAGES_STORE_FULL_TEXT == true ]] ||
          fail "nothing was stored, since the project is not private: see EVALPAGES_STORE_FULL_TEXT"
        if [[ $CI_COMMIT_TAG ]]; then
          # A hotfix of an old release stays out of the main line.
          git_with_token fetch --quiet "$remote" "refs/heads/$main_branch"
          git merge-base --is-ancestor HEAD FETCH_HEAD || flags=("--branch=tags/$CI_COMMIT_TAG")
        fi
        # Never forced: when another job pushed first, the run is added again on top of that.
        for attempt in {1..10}; do
          fetch_history
          added=$(evalpages add "--runs=$history" "${flags[@]}" results)
          echo "$added"
          mapfile -t judged < <(sed "s|.* as $history/|--new=$history/|" <<<"$added")
          find "$history" -maxdepth 1 -type l -delete
          git -C "$history" add --all --force
          [[ $(git -C "$history" status --porcelain) ]] || return 0
          git -C "$history" -c user.name=evalpages -c "user.email=noreply@$CI_SERVER_HOST" \
            commit --quiet -m "Store results of $CI_COMMIT_SHA"
          git_with_token -C "$history" push --quiet "$remote" \
            "HEAD:refs/heads/$EVALPAGES_DATA_BRANCH" && return 0
          sleep "$((RANDOM % attempt))"
        done
        fail "cannot push to $EVALPAGES_DATA_BRANCH. Is the job token allowed to push?"
      }
      if [[ $CI_COMMIT_TAG || $CI_COMMIT_BRANCH == "$main_branch" ]]; then store; fi

    # Report it. With a variable of redact.env unset, there is a decision and no report.
    - |
      fetch_history
      report() {
        evalpages report "$history" "${judged[@]}" "--format=$1" \
          ${CI_PAGES_URL:+"--site-url=$CI_PAGES_URL"} >"$2" || rm "$2"
      }
      report junit evalpages-junit.xml
      report html evalpages-report.html

    # Last, so that a run which should not ship is still stored and reported.
    - evalpages check "$history" "${judged[@]}" --fail-on=fix_first
  artifacts:
    when: always
    expose_as: Eval report
    paths: [evalpages-report.html] # never results/, which is not masked
    reports:
      junit: evalpages-junit.xml

evals-site:
  extends: .evalpages
  stage: deploy
  dependencies: []
  resource_group: evalpages-site
  rules:
    # A run that fails the check is the one that people most need to read.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH || $CI_COMMIT_TAG =~ /^v/
      when: always
  script:
    - |
      [[ $CI_SERVER_HOST == gitlab.com || $CI_PROJECT_VISIBILITY == public ||
        $EVALPAGES_PAGES_CHECKED == true ]] ||
        fail "nothing was published, since Pages may be public: see EVALPAGES_PAGES_CHECKED"
    # The newest settings and reviews, even when a slow job or an old tag finishes last.
    - git_with_token fetch --quiet "$remote" "refs/heads/$main_branch"
    - git checkout --quiet FETCH_HEAD
    - fetch_history
    - evalpages build "$history" --output=evalpages-site ${CI_PAGES_URL:+"--site-url=$CI_PAGES_URL"}
  pages:
    publish: evalpages-site
  artifacts:
    paths: [evalpages-site]
