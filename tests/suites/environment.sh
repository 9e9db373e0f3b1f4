# Sourced by each suite's `run` script, which make starts in the repository's root.

export DO_NOT_TRACK=1 DBT_SEND_ANONYMOUS_USAGE_STATS=false

# environment NAME PACKAGE...: a virtual environment at .suites/NAME that holds those packages.
environment() {
    local folder=".suites/$1"
    shift
    [ -x "$folder/bin/python" ] || .venv/bin/uv venv --quiet --python .venv/bin/python "$folder"
    .venv/bin/uv pip install --quiet --python "$folder" "$@"
}

# debian_package COMMAND PACKAGE...: install the packages unless the command is there already.
debian_package() {
    command -v "$1" >/dev/null && return
    shift
    local as_root=""
    [ "$(id -u)" = 0 ] || as_root=sudo
    mkdir -p .suites
    # Suites run side by side, and apt does not wait for itself.
    flock .suites/apt.lock $as_root env DEBIAN_FRONTEND=noninteractive \
        sh -c 'apt-get update --quiet && apt-get install --quiet --yes "$@"' sh "$@" >/dev/null
}
