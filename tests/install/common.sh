# shellcheck shell=bash
# What the install tests share: a scratch folder to work in, and assertions.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

assert_squares() {
    [ "$("$1" | xargs)" = "1 4 9 16" ] || fail "$1 did not print the squares"
}

# build_with_cmake SOURCE FOLDER [FLAG...]
build_with_cmake() {
    cmake -G Ninja --log-level=WARNING -S "$1" -B "$2" "${@:3}"
    cmake --build "$2"
}
export source
