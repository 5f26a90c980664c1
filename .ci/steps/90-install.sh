#!/usr/bin/env bash
# Installs from the .deb, and from a clone built with clang and MPICH, without the optional libraries.
# Runs the main job outside the checkout with each, and builds a program against the library.
set -euo pipefail

scripts/install-packages.sh portability

source_directory=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

set -o allexport
# shellcheck source=scripts/local-mpi.env
source scripts/local-mpi.env
set +o allexport

# Usage: try_installation PREFIX LAUNCHER...
try_installation() {
    local prefix=$1 run=$1/share/rankfold/jobs/demo/trace-8r work flags
    shift
    work=$(mktemp -d "$scratch/try-XXXXXX")
    cd "$work"

    "$@" -n 2 "$prefix/bin/rankfold" summarize "$run" -o parallel.h5 | grep compute_stencil
    grep -q summarize "$prefix/share/man/man1/rankfold.1"

    cmake -S "$source_directory/tests/install" -B client -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
    cmake --build client >/dev/null
    client/client "$run" library.h5
    read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name rankfold.pc)") pkg-config --cflags --libs rankfold)
    cc "$source_directory/tests/install/client.c" "${flags[@]}" -o plain-client

    # Whatever built it, and on however many processes, the numbers are those of this checkout.
    "$source_directory/build/rankfold" show "$run" --quiet --view tree --format csv >expected.csv
    for summary in parallel.h5 library.h5; do
        "$prefix/bin/rankfold" show "$summary" --view tree --format csv | cmp - expected.csv
    done

    # shellcheck source=packaging/completion.bash
    source "$prefix/share/bash-completion/completions/rankfold"
    COMP_WORDS=(rankfold show --vi) COMP_CWORD=2
    _rankfold "$prefix/bin/rankfold" --vi show
    [[ ${COMPREPLY[*]} == --view ]]
    cd "$source_directory"
}

cpack --config build/CPackConfig.cmake -B "$scratch/packages" >/dev/null
dpkg-deb --field "$scratch"/packages/rankfold_*.deb Depends | grep libhdf5
dpkg-deb --extract "$scratch"/packages/rankfold_*.deb "$scratch/deb"
try_installation "$scratch/deb/usr" mpirun

cpack --config build/CPackSourceConfig.cmake -B "$scratch/packages" >/dev/null
tar -tf "$scratch"/packages/rankfold-*.tar.gz >"$scratch/members"
grep -q '/src/cli/main.c$' "$scratch/members"
if grep -E '^[^/]*/(build|\.git/)' "$scratch/members"; then
    exit 1
fi

git clone --quiet "file://$source_directory" "$scratch/clone"
"$scratch/clone/scripts/build.sh" "$scratch/clone/build" -DCMAKE_C_COMPILER=clang -DRANKFOLD_WERROR=ON \
    -DMPI_C_COMPILER=mpicc.mpich -DHDF5_C_COMPILER_EXECUTABLE=/usr/bin/h5pcc.mpich \
    -DRANKFOLD_WITH_OTF2=OFF -DRANKFOLD_WITH_SQLITE=OFF -DRANKFOLD_WITH_LIBDEFLATE=OFF >/dev/null
cmake --install "$scratch/clone/build" --prefix "$scratch/prefix" >/dev/null
rm -rf "$scratch/clone"
(
    eval "$(modulecmd bash load "$scratch"/prefix/share/modulefiles/rankfold/*)"
    [[ $(command -v rankfold) == "$scratch/prefix/bin/rankfold" ]]
)
try_installation "$scratch/prefix" env UCX_TLS=self,sm mpirun.mpich -launcher fork -hosts localhost
{ "$scratch/prefix/bin/rankfold" show tests/fixtures/otf2-eztrace-waits 2>&1 || true; } | grep "built without OTF2"
printf 'SQLite format 3\0' >"$scratch/report.sqlite"
{ "$scratch/prefix/bin/rankfold" show "$scratch/report.sqlite" 2>&1 || true; } | grep "built without SQLite"
