#!/usr/bin/env bash
# The GitHub Action's check. Inputs arrive as variables, so none of them is ever read as shell.
set -euo pipefail

if [ "${GITHUB_EVENT_NAME:-}" = pull_request_target ] && [ "${INPUT_CONTRACTS_ONLY:-}" != true ]; then
    echo "::error::dbt would run the pull request's code with this repository's secrets. Use the pull_request event."
    exit 2
fi

# Under pull_request_target, and after a checkout of another ref, the base would be held to itself.
if [ -n "${PULL_REQUEST_HEAD:-}" ] && [ -z "${INPUT_HEAD_MANIFEST:-}" ]; then
    project=${INPUT_PROJECT_DIR:-.}
    if ! git -C "$project" merge-base --is-ancestor "$PULL_REQUEST_HEAD" HEAD 2>/dev/null &&
        ! git -C "$project" cat-file commit HEAD | grep -qxF "parent $PULL_REQUEST_HEAD"; then
        echo "::error::The checkout does not hold the pull request's commits. Give actions/checkout the pull request's ref."
        exit 2
    fi
fi

folder=$(mktemp -d "$RUNNER_TEMP/dcg.XXXXXX")
arguments=(--format github --output markdown "$folder/comment.md" --output json "$folder/report.json")
for name in PROJECT_DIR BASE BASE_MANIFEST HEAD_MANIFEST TARGET VARS TODAY; do
    input="INPUT_$name"
    if [ -n "${!input:-}" ]; then arguments+=("--$(tr 'A-Z_' 'a-z-' <<<"$name")=${!input}"); fi
done
for name in CONTRACTS_ONLY WARN_ONLY FULL_PARSE EXAMPLES ALLOW_REMOTE_REFS CACHED_HUB; do
    input="INPUT_$name"
    if [ "${!input:-}" = true ]; then arguments+=("--$(tr 'A-Z_' 'a-z-' <<<"$name")"); fi
done
if [ -n "${INPUT_SARIF_FILE:-}" ]; then arguments+=(--output sarif "$INPUT_SARIF_FILE"); fi

status=0
"$DCG" check "${arguments[@]}" || status=$?
case $status in
    0) verdict=pass ;;
    1) verdict=block ;;
    *)
        verdict=error
        echo "## dcg check could not run. The job's log says why." >"$folder/comment.md"
        ;;
esac
{
    echo "verdict=$verdict"
    echo "report=$folder/report.json"
    echo "comment=$folder/comment.md"
} >>"$GITHUB_OUTPUT"
