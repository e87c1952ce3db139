# Shared by the scripts beside it, which source it.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Mesa prints an error for each instance where this is unset, as it is in containers.
export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}"

# One set for every cargo command of the tests, so that the dependencies are built once.
TEST_FEATURES=--features=gexec-tests/glam,gexec-tests/translation

has() { command -v "$1" >/dev/null; }

target_dir() { cargo metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1/'; }

# Tools that the scripts download are kept here, so that all checkouts share them.
cache_dir() { echo "${XDG_CACHE_HOME:-$HOME/.cache}/gexec"; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

step() { echo "== $1 (${SECONDS} s in)"; }

# Installs those of the Debian packages that are missing.
install_packages() {
    local missing=() package
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

need_rust() {
    has cargo || { echo "error: there is no cargo; install Rust from https://rustup.rs" >&2; exit 1; }
    if ! has cc && has apt-get; then install_packages gcc libc6-dev; fi
}

# Makes cargo able to build for the target $1. Where rustup cannot add it, conda-forge has a whole
# toolchain with it, which this puts on the path.
need_target() {
    local toolchain
    toolchain=$(cache_dir)/rust-$1
    if [[ ! -d $toolchain/lib/rustlib/$1 ]]; then
        [[ -d $(rustc --print sysroot)/lib/rustlib/$1 ]] && return
        has micromamba || { rustup target add "$1"; return; }
        timeout 20 rustup target add "$1" && return
        echo "Installing Rust with $1 from conda-forge in $toolchain" >&2
        # Its dependencies are a second C toolchain.
        micromamba create --yes --quiet --no-deps --prefix "$toolchain" --channel conda-forge \
            rust=1.96 "rust-std-$1=1.96=unix*" "rust-std-$(rustc --print host-tuple)=1.96"
    fi
    PATH=$toolchain/bin:$PATH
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
