#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing from the named lists in packages/.
# Where it cannot, it says what is missing and succeeds: a cluster may have it all as modules.
set -euo pipefail

lists=$(dirname "$0")/packages

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

explain() {
    cat >&2 <<END
$1
Not found as packages: ${missing[*]}
Trying to build anyway. On a cluster, load the modules and point CMake at them, for example:
    module load cmake openmpi hdf5 otf2
    export CMAKE_PREFIX_PATH=/path/to/hdf5:/path/to/otf2
    cmake -S . -B build      # add -DRANKFOLD_WITH_OTF2=OFF if there is no OTF2
END
}

missing=()
for list in "$@"; do
    while read -r package; do
        if [[ -n $package && $package != \#* ]] && ! is_installed "$package"; then
            missing+=("$package")
        fi
    done <"$lists/$list.txt"
done
if ((${#missing[@]} == 0)); then
    exit 0
fi

as_root=(env DEBIAN_FRONTEND=noninteractive)
if ! command -v apt-get >/dev/null; then
    explain "This is not Debian or Ubuntu, so nothing can be installed."
    exit 0
fi
if ((EUID != 0)); then
    if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
        explain "Installing packages needs root or sudo."
        exit 0
    fi
    as_root=(sudo "${as_root[@]}")
fi

echo "Installing ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq || true

# One package that this release lacks, as Ubuntu does linux-perf, must not keep out the rest.
available=()
for package in "${missing[@]}"; do
    if [[ $(LC_ALL=C apt-cache policy "$package") == *"Candidate: "[0-9]* ]]; then
        available+=("$package")
    fi
done
if ! "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${available[@]}" >/dev/null; then
    explain "apt-get failed."
elif ((${#available[@]} < ${#missing[@]})); then
    mapfile -t missing < <(printf '%s\n' "${missing[@]}" | grep -vxFf <(printf '%s\n' "${available[@]}"))
    explain "This system does not offer every package."
fi
