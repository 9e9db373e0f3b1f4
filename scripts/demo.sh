#!/usr/bin/env bash
# The product in one sitting, in a scratch copy of the sample: `make demo`.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$(dirname "$0")/../sample_dbt_project/." "$scratch"
cd "$scratch"
rm -rf target logs warehouse.duckdb

step() { printf '\n\033[1m== %s\033[0m\n' "$1"; }
run() { printf '$ %s\n' "$*"; "$@"; }
commit() {
    git add --all
    git -c user.name=demo -c user.email=demo@example.com -c commit.gpgsign=false commit --quiet -m "$1"
}
build() {
    printf '$ dbt build\n'
    dbt --no-use-colors build >"$scratch.log" || { cat "$scratch.log"; exit 1; }
    tail -n 1 "$scratch.log"
    rm "$scratch.log"
}
edit() { sed "$1" "$2" >"$2.new" && mv "$2.new" "$2"; }

step "Generate dbt YAML, tests and macros from the contracts, and build"
rm -r models/marts/*.yml models/contracts macros/dcg
run dcg generate
build
git init --quiet
git checkout --quiet -b main
commit "Publish the claims, members and orders tables"

step "On a branch, rename a column that another team reads"
run git checkout --quiet -b rename-diagnosis
edit 's/^      diagnosis_code:/      icd10_code:/' contracts/claims_v2.yaml
edit 's/^    diagnosis_code,/    diagnosis_code as icd10_code,/' models/marts/fct_claims_v2.sql
dcg generate >/dev/null
git --no-pager diff --unified=0 -- contracts 'models/*.sql' | grep '^[-+] '

step "The gate blocks it, and says who would be hurt"
status=0
run dcg check --base main || status=$?
[ "$status" = 1 ] || { echo "check should have blocked, and exited with $status" >&2; exit 1; }

step "One command turns the same edit into a new version beside the old"
run dcg migrate fct_claims --base main
run dcg check --base main
build
run dcg status
