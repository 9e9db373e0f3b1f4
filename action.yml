name: dbt-contracts-gen check
description: Block a breaking change to a dbt model that has no new version.
branding: {icon: shield, color: orange}

inputs:
  project-dir: {description: "The dbt project. Default: the one at the top or just below.", default: ""}
  base: {description: "The branch to compare with. Default: the pull request's target.", default: ""}
  base-manifest: {description: A ready manifest of the base., default: ""}
  head-manifest: {description: A ready manifest of the change., default: ""}
  contracts-only: {description: "Compare the contract files, with no dbt.", default: "false"}
  warn-only: {description: Block only for a policy that uses `extends`., default: "false"}
  full-parse: {description: "Have dbt parse every model, not just a slice.", default: "false"}
  examples: {description: Look for rows that show each change to SQL., default: "false"}
  allow-remote-refs: {description: Fetch a $ref that points at a URL., default: "false"}
  cached-hub: {description: Use the copy of the hub that was last fetched., default: "false"}
  target: {description: The dbt target to parse for., default: ""}
  vars: {description: "Variables to pass to dbt, as YAML.", default: ""}
  today: {description: Judge dates as of this day., default: ""}
  sarif-file: {description: Also write the findings to this file as SARIF., default: ""}
  comment: {description: Keep one comment on the pull request up to date., default: "true"}
  github-token: {description: Used only to comment., default: "${{ github.token }}"}

outputs:
  verdict:
    description: pass, block, or error when the check could not run.
    value: ${{ steps.check.outputs.verdict }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.check.outputs.report }}

runs:
  using: composite
  steps:
    - name: Install dbt-contracts-gen beside the job's own packages
      shell: bash
      env:
        EXTRAS: ${{ inputs.examples == 'true' && '[examples]' || '' }}
      run: |
        python3 -I -m venv "$RUNNER_TEMP/dcg-venv"
        "$RUNNER_TEMP/dcg-venv/bin/pip" install --quiet "$GITHUB_ACTION_PATH$EXTRAS"
        if [ -n "$(git ls-files '*.proto' 2>/dev/null)" ]; then
          "$RUNNER_TEMP/dcg-venv/bin/pip" install --quiet "${GITHUB_ACTION_PATH}[protobuf]"
        fi

    # dbt runs the pull request's Jinja, so this step gets no token.
    - name: Check
      id: check
      shell: bash
      env:
        DCG: ${{ runner.temp }}/dcg-venv/bin/dcg
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        INPUT_PROJECT_DIR: ${{ inputs.project-dir }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BASE_MANIFEST: ${{ inputs.base-manifest }}
        INPUT_HEAD_MANIFEST: ${{ inputs.head-manifest }}
        INPUT_CONTRACTS_ONLY: ${{ inputs.contracts-only }}
        INPUT_WARN_ONLY: ${{ inputs.warn-only }}
        INPUT_FULL_PARSE: ${{ inputs.full-parse }}
        INPUT_EXAMPLES: ${{ inputs.examples }}
        INPUT_ALLOW_REMOTE_REFS: ${{ inputs.allow-remote-refs }}
        INPUT_CACHED_HUB: ${{ inputs.cached-hub }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_VARS: ${{ inputs.vars }}
        INPUT_TODAY: ${{ inputs.today }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: bash "$GITHUB_ACTION_PATH/ci/github-check.sh"

    # A fork's token cannot write. Its authors read the annotations and the job summary.
    - name: Comment
      if: inputs.comment == 'true' && github.event.pull_request.head.repo.full_name == github.repository
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.github-token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        PROJECT_DIR: ${{ inputs.project-dir }}
        COMMENT_FILE: ${{ steps.check.outputs.comment }}
      run: bash "$GITHUB_ACTION_PATH/ci/github-comment.sh" || echo "::warning::Could not comment. Give the job pull-requests write permission."

    - name: Verdict
      shell: bash
      env:
        VERDICT: ${{ steps.check.outputs.verdict }}
      run: test "$VERDICT" = pass
