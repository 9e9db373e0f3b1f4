#!/usr/bin/env bash
# The GitHub Action's check. Inputs arrive as variables, so none of them is ever read as shell.
set -euo pipefail

if [ "${GITHUB_EVENT_NAME:-}" = pull_request_target ] && [ "${INPUT_CONTRACTS_ONLY:-}" != true ]; then
    echo "::error::dbt would run the pull request's code with this repository's secrets. Use the pull_request event."
    exit 2
fi

folder=$(mktemp -d "$RUNNER_TEMP/dcg.XXXXXX")
arguments=(--format github --output markdown "$folder/comment.md" --output json "$folder/report.json")
for name in PROJECT_DIR BASE BASE_MANIFEST HEAD_MANIFEST TARGET VARS TODAY; do
    input="INPUT_$name"
    if [ -n "${!input:-}" ]; then arguments+=("--$(tr 'A-Z_' 'a-z-' <<<"$name")=${!input}"); fi
done
for name in CONTRACTS_ONLY WARN_ONLY FULL_PARSE EXAMPLES ALLOW_REMOTE_REFS; do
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
