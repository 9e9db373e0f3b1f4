#!/usr/bin/env bash
# Keeps one comment for each dbt project up to date on a pull request.
set -euo pipefail

# On GitHub Enterprise, gh needs the host's name, and takes the token from another variable.
server=${GITHUB_SERVER_URL:-https://github.com}
export GH_HOST=${server#*://} GH_ENTERPRISE_TOKEN=${GH_TOKEN:-}

marker="<!-- dcg check $(printf %s "${PROJECT_DIR:-.}" | tr -c 'A-Za-z0-9_./' _) -->"
body="$COMMENT_FILE.marked"
{ echo "$marker"; cat "$COMMENT_FILE"; } >"$body"

issues="repos/$GITHUB_REPOSITORY/issues"
# A person who copies the marker into a comment of their own does not take ours over.
me=$(gh api user --jq .login 2>/dev/null) || me=""
ours=".[] | select((.user.type == \"Bot\" or .user.login == \"$me\") and (.body | startswith(\"$marker\"))) | .id"
ids=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq "$ours")

if [ -n "$ids" ]; then
    gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$body"
else
    gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$body"
fi
