# shellcheck shell=bash
# Sourced by the other scripts: installs missing packages, and builds. Its messages go to standard
# error, so that a script's standard output contains only its results.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Purpose, how to find it (a program, daemon, header or file, or a library known to pkg-config), and
# the package's name on Debian and Ubuntu, then on Fedora.
requirements='
build program cc           gcc                  gcc
build header  stdio.h      libc6-dev            glibc-devel
build program make         make                 make
build program cmake        cmake                cmake
build program pkg-config   pkg-config           pkgconf-pkg-config
build library hwloc        libhwloc-dev         hwloc-devel
build library numa         libnuma-dev          numactl-devel
build library jemalloc     libjemalloc-dev      jemalloc-devel
build library glib-2.0     libglib2.0-dev       glib2-devel
build library jansson      libjansson-dev       jansson-devel
build library yajl         libyajl-dev          yajl-devel
build library gsl          libgsl-dev           gsl-devel
build program gnuplot      gnuplot-nox          gnuplot-minimal
test  library bdw-gc       libgc-dev            gc-devel
test  program git          git                  git
test  library cmocka       libcmocka-dev        libcmocka-devel
lint  program clang-format clang-format         clang-tools-extra
lint  program clang-tidy   clang-tidy           clang-tools-extra
lint  program jq           jq                   jq
lint  program shellcheck   shellcheck           ShellCheck
lint  program javac        default-jdk-headless java-latest-openjdk-devel
lint  program checkstyle   checkstyle           checkstyle
page  browser chromium     chromium             chromium
port  program clang        clang                clang
port  program dpkg-shlibdeps dpkg-dev           dpkg-dev
port  program file         file                 file
port  program man          man-db               man-db
port  file    /usr/share/i18n/locales/de_DE locales glibc-locale-source
port  program aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu gcc-aarch64-linux-gnu
port  file    /usr/aarch64-linux-gnu/include/stdio.h libc6-dev-arm64-cross sysroot-aarch64-glibc
port  program qemu-aarch64 qemu-user            qemu-user
slurm daemon  munged       munge                munge
slurm daemon  slurmctld    slurmctld            slurm-slurmctld
slurm daemon  slurmd       slurmd               slurm-slurmd
slurm program sbatch       slurm-client         slurm
slurm program ip           iproute2             iproute
slurm program newuidmap    uidmap               shadow-utils
'

print_notice() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

exit_with_error() {
    print_notice "$@"
    exit 1
}

has_program() {
    command -v "$1" >/dev/null
}

has_daemon() {
    has_program "$1"
}

# Ubuntu packages Chromium only as a snap, which cannot read the test's temporary directory. Nothing
# is installed there, and the browser test uses Google Chrome or says that it is skipped.
has_browser() {
    # shellcheck source=/dev/null
    has_program "$1" || has_program google-chrome ||
        [[ $(source "${OS_RELEASE_PATH:-/etc/os-release}" && echo "$ID") == ubuntu ]]
}

has_file() {
    [[ -e $1 ]]
}

has_library() {
    pkg-config --exists "$1" 2>/dev/null
}

has_header() {
    cc -E -include "$1" -x c /dev/null >/dev/null 2>&1
}

# For a requirement that cannot be probed, because the compiler or pkg-config is itself missing.
has_package() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

run_as_root() {
    if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

install_apt_packages() {
    [[ $(id -u) == 0 ]] || has_program sudo ||
        exit_with_error "there is no sudo; as root, run: apt-get install $*"
    print_notice "installing $*"
    # One unreachable repository fails the update, though the others may have all that is needed.
    run_as_root apt-get update -qq >&2 || print_notice "could not refresh every package list"
    run_as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "$@" >&2 ||
        exit_with_error "the installation failed; as root, run: apt-get install $*"
}

# Debian starts a daemon when it is installed, and at every boot. The tests start their own.
disable_services() {
    local service
    for service; do
        run_as_root invoke-rc.d "$service" stop >&2 || print_notice "could not stop $service"
        run_as_root update-rc.d "$service" disable >&2 || print_notice "could not disable $service"
    done
}

# install_missing_packages PURPOSE...
install_missing_packages() {
    local purpose kind name debian fedora names=() debian_packages=() fedora_packages=()
    local services=()
    while read -r purpose kind name debian fedora; do
        [[ -n $purpose && " $* " == *" $purpose "* ]] || continue
        if ! "has_$kind" "$name" && ! has_package "$debian"; then
            names+=("$name")
            debian_packages+=("$debian")
            fedora_packages+=("$fedora")
            [[ $kind != daemon ]] || services+=("$debian")
        fi
    done <<<"$requirements"

    ((${#names[@]})) || return 0
    has_program apt-get || exit_with_error "missing: ${names[*]}. Install them and run this again.
  Debian and Ubuntu call them: ${debian_packages[*]}
  Fedora calls them: ${fedora_packages[*]}"
    install_apt_packages "${debian_packages[@]}"
    disable_services "${services[@]}"
}

# Replaces make's line for each file by a line for every 5%, and copies all other lines.
print_build_progress() {
    local line next_percent=5 pattern='^\[ *([0-9]+)%\] '
    while IFS= read -r line; do
        if [[ ! $line =~ $pattern ]]; then
            printf '%s\n' "$line" >&2
        elif ((BASH_REMATCH[1] >= next_percent)); then
            print_notice "building: ${BASH_REMATCH[1]}%"
            next_percent=$((BASH_REMATCH[1] / 5 * 5 + 5))
        fi
    done
}

# build_preset PRESET [CMAKE-OPTION...]
build_preset() (
    cd "$root" || exit
    print_notice "building ($1)"
    cmake --preset "$@" --log-level=WARNING -DCMAKE_RULE_MESSAGES=ON -DCMAKE_TARGET_MESSAGES=OFF \
        >/dev/null
    cmake --build --preset "$1" --parallel "$(nproc)" | print_build_progress
)
