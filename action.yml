name: evalpages
description: Store and judge eval results, and publish their history to GitHub Pages.

inputs:
  results:
    description: Result files, folders or patterns to store and judge, one on each line.
  publish:
    description: Whether to build the site from the whole history and publish it.
    default: "false"
  fail-on:
    description: The mildest decision that fails the job (fix_first or investigate), or never.
    default: fix_first
  comment:
    description: Whether to keep a comment with the report on a pull request.
    default: "true"
  suite:
    description: The suite of the results, in place of their own.
  variant:
    description: The variant of the results, in place of their own.
  version:
    description: The version tested. By default the results' own, else from git tags.
  id:
    description: The stored run's id. By default its own, else its date, suite and a hash.
  config:
    description: The settings file. By default evalpages.yml, if there is one.
  site-url:
    description: The site's address. By default site_url in the settings, else that of Pages.
  data-branch:
    description: The branch that holds the stored runs. It is created if absent.
    default: evalpages-data
  pages-branch:
    description: A branch to push the site to, such as gh-pages, in place of a direct deployment.
  pages-folder:
    description: The site's folder on that branch. The rest of the branch is kept.
    default: evals
  store-full-text:
    description: Whether a public repository's data branch may hold text and files that the site withholds.
    default: "false"

outputs:
  decision:
    description: The gravest decision among the results (ship, investigate or fix_first).
    value: ${{ steps.judge.outputs.decision }}
  report:
    description: A file with the results' report in Markdown.
    value: ${{ steps.judge.outputs.report }}
  page:
    description: A file with the results' report as one HTML page.
    value: ${{ steps.judge.outputs.page }}
  runs:
    description: A folder with the whole history, for later evalpages commands in the job.
    value: ${{ steps.prepare.outputs.runs }}
  site-url:
    description: The site's address, if it is known.
    value: ${{ steps.prepare.outputs.site-url }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.11"
        update-environment: false # the job's own Python stays as it is

    - id: install
      name: Install evalpages
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}

    - id: prepare
      name: Gather the history
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/prepare.sh"
      env:
        GH_TOKEN: ${{ github.token }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SITE_URL: ${{ inputs.site-url }}
        INPUT_DATA_BRANCH: ${{ inputs.data-branch }}
        INPUT_PAGES_BRANCH: ${{ inputs.pages-branch }}
        INPUT_PAGES_FOLDER: ${{ inputs.pages-folder }}
        INPUT_STORE_FULL_TEXT: ${{ inputs.store-full-text }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}

    - uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/evalpages/cache
        key: evalpages-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: evalpages-

    - name: Store the results
      if: steps.prepare.outputs.store == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/store.sh"
      env:
        GH_TOKEN: ${{ github.token }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_VARIANT: ${{ inputs.variant }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_ID: ${{ inputs.id }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_DATA_BRANCH: ${{ inputs.data-branch }}
        BRANCH: ${{ steps.prepare.outputs.branch }}
        COMMIT: ${{ steps.prepare.outputs.commit }}
        PRIVATE_FILES: ${{ steps.prepare.outputs.private-files }}

    - id: judge
      name: Judge the results
      if: steps.prepare.outputs.judge == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/judge.sh"
      env:
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_VARIANT: ${{ inputs.variant }}
        INPUT_DATA_BRANCH: ${{ inputs.data-branch }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_CONFIG: ${{ inputs.config }}
        SITE_URL: ${{ steps.prepare.outputs.site-url }}
        UNMASKED: ${{ steps.prepare.outputs.unmasked }}

    - id: page
      name: Upload the results' page
      if: steps.judge.outputs.page != ''
      continue-on-error: true # a full artifact store must not hide the decision
      uses: actions/upload-artifact@v7
      with:
        path: ${{ steps.judge.outputs.page }}
        archive: false # so that its link opens in the browser

    - name: Write the job summary
      if: steps.prepare.outputs.judge == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/summarise.sh"
      env:
        REPORT: ${{ steps.judge.outputs.report }}
        PAGE_URL: ${{ steps.page.outputs.artifact-url }}

    - name: Comment on the pull request
      if: steps.prepare.outputs.comment == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/comment.sh"
      env:
        GH_TOKEN: ${{ github.token }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_VARIANT: ${{ inputs.variant }}
        JOB_INDEX: ${{ strategy.job-index }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}

    - name: Push the site to its branch
      if: steps.prepare.outputs.way == 'push'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/push_site.sh"
      env:
        GH_TOKEN: ${{ github.token }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_DATA_BRANCH: ${{ inputs.data-branch }}
        INPUT_PAGES_BRANCH: ${{ inputs.pages-branch }}
        INPUT_PAGES_FOLDER: ${{ inputs.pages-folder }}
        SERVED_BRANCH: ${{ steps.prepare.outputs.served-branch }}
        SITE_URL: ${{ steps.prepare.outputs.site-url }}
        REFUSAL: ${{ steps.prepare.outputs.refusal }}

    - id: build
      name: Build the site
      if: steps.prepare.outputs.way == 'deploy'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"
      env:
        GH_TOKEN: ${{ github.token }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_DATA_BRANCH: ${{ inputs.data-branch }}
        SITE_URL: ${{ steps.prepare.outputs.site-url }}
        REFUSAL: ${{ steps.prepare.outputs.refusal }}

    - if: steps.prepare.outputs.publish == 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/evalpages/cache
        key: evalpages-${{ github.run_id }}-${{ github.run_attempt }}

    - id: upload
      if: steps.prepare.outputs.way == 'deploy'
      uses: actions/upload-pages-artifact@v5
      with:
        name: github-pages-${{ github.run_attempt }} # a rerun still has the earlier artifact
        path: ${{ runner.temp }}/evalpages/site

    - name: Deploy to Pages
      if: steps.prepare.outputs.way == 'deploy'
      shell: bash
      # Only the step's own process hears that the job was cancelled.
      run: exec bash "$GITHUB_ACTION_PATH/action/deploy.sh"
      env:
        GH_TOKEN: ${{ github.token }}
        ARTIFACT: ${{ steps.upload.outputs.artifact_id }}
        COMMIT: ${{ steps.build.outputs.commit }}

    # Last, so that a run which should not ship is still stored, reported and published.
    - name: Fail the check
      if: steps.judge.outputs.failed == 'true'
      shell: bash
      run: |
        echo "::error::The evals' decision is $DECISION. The job summary gives the reasons."
        exit 1
      env:
        DECISION: ${{ steps.judge.outputs.decision }}
