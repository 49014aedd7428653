#!/usr/bin/env bash
# Cross-builds the runners for AArch64, and checks them under qemu-user with a native driver. That
# tests the code's arithmetic and layout there, but not weak memory ordering: qemu keeps the host's.
# usage: tests/package/test_aarch64.sh BUILD-DIRECTORY
set -euo pipefail
# shellcheck source=tests/scripts/timeouts.sh
source "$(dirname "$0")/../scripts/timeouts.sh"
enforce_timeout 1h "$@"
root=$(cd "$(dirname "$0")/../.." && pwd)
native_build=$(readlink -f "${1:?usage: $0 BUILD-DIRECTORY}")
cross_build=$native_build/aarch64
libraries=$cross_build/libraries/usr/lib/aarch64-linux-gnu

# Debian's packages for arm64, unpacked into the build directory, so that dpkg needs no second
# architecture.
fetch_libraries() (
    mkdir -p "$cross_build/apt/lists/partial"
    cd "$cross_build/apt"
    local package options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o Dir::State::Status=/dev/null
        -o "APT::Sandbox::User=$(id -un)")
    apt-get "${options[@]}" update
    apt-get "${options[@]}" download libjansson4 libjansson-dev libnuma1 libnuma-dev
    for package in ./*.deb; do
        dpkg-deb --extract "$package" "$cross_build/libraries"
    done
)

# qemu cannot show a missing fence, so this reads the assembly. Serial's barriers have no fence.
echo checking the ordering of a failed compare-and-swap
assembly=$(aarch64-linux-gnu-gcc -O2 -S -o - -I "$root/heap/include" -I "$root/collectors" \
    -I "$root/collectors/serial" "$root/tests/package/failed_swap.c")
if [[ $assembly != *dmb* ]]; then
    echo "gc_compare_and_swap() has no dmb instruction after its plain load" >&2
    exit 1
fi

echo cross-building the runners
[[ -e $libraries/libnuma.so ]] || fetch_libraries
PKG_CONFIG_LIBDIR=$libraries/pkgconfig PKG_CONFIG_SYSROOT_DIR=$cross_build/libraries \
    PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1 \
    cmake -S "$root" -B "$cross_build/build" --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux \
    -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DGCLAB_DRIVER=OFF \
    -DGCLAB_WERROR=ON -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_RULE_MESSAGES=OFF \
    -DCMAKE_TARGET_MESSAGES=OFF '-DCMAKE_C_FLAGS_RELWITHDEBINFO=-O2 -DNDEBUG' >/dev/null
cmake --build "$cross_build/build" --parallel "$(nproc)"

echo checking them under qemu
mkdir -p "$cross_build/emulated/runners"
cp "$native_build/gclab" "$cross_build/emulated"
for runner in "$cross_build"/build/runners/*; do
    printf '#!/usr/bin/env bash\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu -E %q %q "$@"\n' \
        "LD_LIBRARY_PATH=$libraries" "$runner" >"$cross_build/emulated/runners/${runner##*/}"
    chmod +x "$cross_build/emulated/runners/${runner##*/}"
done
"$cross_build/emulated/gclab" check -c epsilon,serial,parallel,cms,g1,shenandoah,zgc --time 1s \
    --timeout 5m --checks verifier,stress,model,empty-arrays,huge-objects,size-overflow,blocked-thread,out-of-memory
