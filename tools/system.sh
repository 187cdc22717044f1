# shellcheck shell=bash
# Setting a machine up, for the scripts that source this from the top of the checkout.

say() { printf '%s\n' "$*" >&2; }
fail() { say "${0##*/}: $*"; exit 1; }
as_root() { if [ "$EUID" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Prints 12 or 13 on Debian (13 for anything newer), and nothing elsewhere.
debian_release() {
    # shellcheck source=/dev/null
    case $(. /etc/os-release 2>/dev/null && echo "$ID:${VERSION_ID:-13}") in
    debian:12) echo 12 ;;
    debian:1[3-9]) echo 13 ;;
    esac
}

# The mirror that this machine uses.
debian_mirror() {
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
        awk '$2 ~ /^(bookworm|trixie|stable|oldstable|testing|unstable|sid)$/ && $1 ~ /debian/ && !seen++ { print $1 }'
}

# packages RELEASE GROUP...
packages() {
    awk -v release="$1" -v groups=" ${*:2} " 'NF && index(groups, " " $1 " ") {
        for (i = 2; i <= NF; i++)
            if (sub(":" release "$", "", $i) || $i !~ /:[0-9]+$/) print $i
    }' tools/packages/*.txt | sort -u
}

# missing ROOT PACKAGE...
missing() {
    local installed name
    # shellcheck disable=SC2016
    installed=$(dpkg-query --admindir="$1/var/lib/dpkg" -W -f '${db:Status-Status} ${Package}:${Architecture}\n')
    for name in "${@:2}"; do
        case $name in
        *:*) grep -qxF "installed $name" <<<"$installed" ;;
        *) grep -qxF -e "installed $name:all" -e "installed $name:$(dpkg --print-architecture)" <<<"$installed" ;;
        esac || echo "$name"
    done
}

# install_into ROOT PACKAGE...
install_into() {
    local names architecture apt=(as_root env DEBIAN_FRONTEND=noninteractive LC_ALL=C chroot "$1" apt-get -qq -y
        -o Dpkg::Use-Pty=0 -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3 --no-install-recommends)
    mapfile -t names < <(missing "$@")
    [ ${#names[@]} != 0 ] || return 0
    say "Installing ${names[*]}"
    for architecture in $(printf '%s\n' "${names[@]}" | sed -n 's/.*://p' | sort -u); do
        as_root chroot "$1" dpkg --add-architecture "$architecture"
    done
    # A broken source that has nothing to do with these packages should not stop their installation.
    "${apt[@]}" update || true
    "${apt[@]}" install "${names[@]}" >/dev/null || fail "apt-get could not install ${names[*]}"
}

# unpack_packages FOLDER SUITE ARCHITECTURE download|install PACKAGE...
# `install` takes what the packages depend on too. The system and its package lists stay as they are.
unpack_packages() {
    local work options
    work=$(mktemp -d)
    mkdir -p "$1" "$work"/{lists/partial,cache/archives/partial,parts}
    touch "$work/status"
    echo "deb [arch=$3 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror) $2 main contrib" >"$work/list"
    options=(-qq --download-only --no-install-recommends -o Debug::NoLocking=1
        -o "Dir::Etc::SourceList=$work/list" -o "Dir::Etc::SourceParts=$work/parts" -o Acquire::Retries=3
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "Dir::State::Status=$work/status"
        -o "APT::Architecture=$3" -o "APT::Architectures=$3" -o Acquire::Languages=none -o APT::Sandbox::User=root)
    (cd "$work" && apt-get "${options[@]}" update && apt-get "${options[@]}" "${@:4}" >/dev/null) ||
        fail "cannot ${*:4}"
    find "$work" -name '*.deb' -exec dpkg-deb -x {} "$1" \;
    rm -rf "$work"
}

# Debian 12's headers lack OpenXR's negotiation interface and much of what current games ask of Vulkan.
unpack_headers() {
    local names
    mapfile -t names < <(packages 13 headers)
    [ "$(cat .deps/packages 2>/dev/null)" != "${names[*]}" ] || return 0
    say "Unpacking ${names[*]} from Debian 13 into .deps"
    rm -rf .deps/new
    unpack_packages .deps/new trixie "$(dpkg --print-architecture)" download "${names[@]}"
    mkdir -p .deps/share
    cp -a .deps/new/usr/include .deps/
    cp -a .deps/new/usr/share/vulkan .deps/share/
    rm -rf .deps/new
    echo "${names[*]}" >.deps/packages
}

# set_up GROUP...: installs what is missing. Elsewhere than on Debian it installs nothing.
set_up() {
    local release names
    release=$(debian_release)
    [ -n "$release" ] || return 0
    [ "$release" = 12 ] || set -- "$@" headers
    mapfile -t names < <(packages "$release" "$@")
    install_into / "${names[@]}"
    [ "$release" != 12 ] || unpack_headers
}

# build FOLDER [MESON OPTION]...
build() {
    local log=$1/set-up.log
    mkdir -p "$1"
    if [ ! -e "$1/build.ninja" ]; then
        meson setup "$@" >"$log" 2>&1
    elif [ $# -gt 1 ]; then
        meson configure "$@" >"$log" 2>&1
    fi && ninja -C "$1" >>"$log" 2>&1 && return
    tail -n 40 "$log" >&2
    [ -n "$(debian_release)" ] || say "
Packages are installed for you on Debian 12 and 13 only. Install your distribution's equivalents of these, with
Vulkan's headers at 1.4 and OpenXR's at 1.1 or later, and inih and json-c as static libraries:
$(packages 13 build headers run | xargs | fold -s -w 116)"
    fail "the build failed; $log has all of it"
}
