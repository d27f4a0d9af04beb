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

# install_copy BUILD_FOLDER: installs it in $work/prefix, and points the tools there.
install_copy() {
    cmake --install "$1" --prefix "$work/prefix" >/dev/null
    libraries=$(dirname "$(find "$work/prefix" -name liblifeguard.a)")
    export PKG_CONFIG_PATH=$libraries/pkgconfig LD_LIBRARY_PATH=$libraries
    PATH=$work/prefix/bin:$PATH
}

# compile OUTPUT SOURCE PACKAGE...
compile() {
    local flags
    read -ra flags <<<"$(pkg-config --cflags --libs "${@:3}")"
    "${COMPILER:-cc}" -Wall -Wextra -Wpedantic -Werror -o "$1" "$2" "${flags[@]}"
}

# build_with_cmake SOURCE FOLDER [FLAG...]
build_with_cmake() {
    cmake -G Ninja --log-level=WARNING -S "$1" -B "$2" "${@:3}"
    cmake --build "$2"
}
export source
