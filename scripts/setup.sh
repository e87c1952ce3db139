# Shared by the scripts beside it, which source it.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Mesa prints an error for each instance where this is unset, as it is in containers.
export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}"

# One set for every cargo command of the tests, so that the dependencies are built once.
TEST_FEATURES=--features=gexec-tests/glam,gexec-tests/translation

has() { command -v "$1" >/dev/null; }

target_dir() { cargo metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1/'; }

# Installs those of the Debian packages that are missing.
install_packages() {
    local missing=() as_root=() package
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

need_rust() {
    has cargo || { echo "error: there is no cargo; install Rust from https://rustup.rs" >&2; exit 1; }
    if ! has cc && has apt-get; then install_packages gcc libc6-dev; fi
}

# Sets ADAPTER to its description. The arguments go to cargo, to choose the build.
need_adapter() {
    cargo build "$@" --example adapter
    # Mesa's software OpenGL does not count: it has no subgroups, and cannot store to volumes.
    ADAPTER=$(cargo run --quiet "$@" --example adapter 2>/dev/null) && [[ $ADAPTER != *"(gl, Cpu)" ]] && return
    if has apt-get; then
        echo "There is no GPU adapter, so gexec will run on lavapipe, Mesa's software Vulkan driver." >&2
        install_packages mesa-vulkan-drivers libvulkan1
    fi
    ADAPTER=$(cargo run --quiet "$@" --example adapter)
}
