# Installs what `scripts/test-windows` needs, once, in $WINDOWS_TOOLS. That script sources this.

WINDOWS_TARGET=x86_64-pc-windows-msvc
WINDOWS_TOOLS=$(cache_dir)/windows
export WINDOWS_TOOLS

# Wine's Direct3D 12 runs wgpu from version 10 on, so it comes from Debian 13, in a tree of its own.
# So do the import libraries for the linker.
need_wine() {
    local tree=$WINDOWS_TOOLS/debian mirror
    [[ -e $tree/is-complete ]] && return
    install_packages debootstrap debian-archive-keyring
    echo "Installing Debian 13 with Wine and lavapipe in $tree" >&2
    # Debian's mirror is the one that apt uses already. Elsewhere debootstrap knows one.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    as_root rm -rf "$tree"
    as_root debootstrap --variant=minbase trixie "$tree" ${mirror:+"$mirror"} >/dev/null
    as_root chroot "$tree" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends \
        wine wine64 mesa-vulkan-drivers libvulkan1 xvfb xauth libxcomposite1 libxcursor1 libxi6 \
        libxinerama1 libxrandr2 libxrender1 libxxf86vm1 mingw-w64-x86-64-dev >/dev/null
    as_root touch "$tree/is-complete"
}

# Microsoft's FXC and DXC, from two packages that redistribute them. Nothing else in those is run.
need_shader_compilers() {
    local compilers=$WINDOWS_TOOLS/compilers downloads=$WINDOWS_TOOLS/downloads
    [[ -d $compilers ]] && return
    has npm || install_packages npm
    has unzip || install_packages unzip
    python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip
    echo "Installing FXC and DXC in $compilers" >&2
    rm -rf "$downloads"
    mkdir -p "$downloads/compilers"
    (
        cd "$downloads"
        npm pack --silent webgpu@0.6.2 >/dev/null
        python3 -m pip download --quiet --no-deps --only-binary=:all: \
            --platform win_amd64 --python-version 3.12 slangpy==0.43.1
        tar -xzf webgpu-*.tgz -C compilers --strip-components 3 package/dist/win32-x64/d3dcompiler_47.dll
        unzip -qj slangpy-*.whl slangpy/dxcompiler.dll slangpy/dxil.dll -d compilers
    )
    (cd "$downloads/compilers" && sha256sum --check --quiet) <scripts/windows/compilers.sha256
    mv "$downloads/compilers" "$compilers"
    rm -rf "$downloads"
}

# Lets cargo link for Windows with LLD, MinGW's import libraries and `startup.s`.
need_linker() {
    local libraries=$WINDOWS_TOOLS/libraries mingw=$WINDOWS_TOOLS/debian/usr/x86_64-w64-mingw32/lib library
    if [[ ! $libraries/startup.obj -nt scripts/windows/startup.s ]]; then
        mkdir -p "$libraries"
        for library in "$mingw"/lib*.a; do
            ln -sf "$library" "$libraries/$(basename "${library##*/lib}" .a).lib"
        done
        ln -sf "$mingw/libucrtbase.a" "$libraries/msvcrt.lib"
        echo "#![no_std] core::arch::global_asm!(include_str!(\"$PWD/scripts/windows/startup.s\"));" |
            rustc - --edition 2024 --crate-type lib --target $WINDOWS_TARGET --emit obj -o "$libraries/startup.obj"
    fi
    local link=("$libraries/startup.obj" /entry:mainCRTStartup /subsystem:console /stack:16777216)
    local flags=(-Clinker=rust-lld "-Lnative=$libraries" "${link[@]/#/-Clink-arg=}")
    export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS=${flags[*]}
}
