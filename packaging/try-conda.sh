#!/usr/bin/env bash
# Follows "Without root access" in docs/install.md in the new folder FOLDER. It checks that the build
# takes no header or library from the system, and that the installed program, the libraries and the
# Python package work. It needs micromamba and a network, builds the CPU engines only, and takes a few
# minutes.
#
# Usage: packaging/try-conda.sh FOLDER [CMAKE_OPTION...]
set -euo pipefail
mkdir "${1:?Usage: packaging/try-conda.sh FOLDER [CMAKE_OPTION...]}"
folder=$(realpath "$1")
cd "$(dirname "$0")/.."
source=$PWD

fail() {
    echo "$1" >&2
    exit 1
}

inside() {
    micromamba run --prefix "$folder/env" "$@"
}

micromamba create --yes --quiet --prefix "$folder/env" --file environment.yml
inside cmake -B "$folder/build" -DSIGSWEEP_CUDA=OFF "${@:2}"
inside cmake --build "$folder/build" --target sigsweep libsigsweep{,_command} unit_math --parallel "$(nproc)"
inside cmake --install "$folder/build" --prefix "$folder/prefix" >/dev/null
inside pip install --quiet --no-index --no-build-isolation ./analysis

# The compiler lists the headers that it read in the *.o.d files, and the others hold the link commands.
if grep -rE --include='*.o.d' --include=link.txt --include='*.rsp' '(^| |")/(usr|lib)' "$folder/build"; then
    fail "The build used those files of the system."
fi
program=$folder/prefix/bin/sigsweep
if env -u LD_LIBRARY_PATH ldd "$program" "$folder"/prefix/lib*/libsigsweep*.so.1 | grep '=>' | grep -vF "=> $folder/env/" |
    grep -vE '\b(lib(c|dl|m|mvec|pthread|resolv|rt|util)\.so|ld-linux)'; then
    fail "The installed binaries do not find those libraries in the environment."
fi
ls "$folder"/prefix/share/doc/sigsweep/{ERFA,libcsv,Random123}.LICENSE
"$folder/build/tests/unit_math"

# Each workload runs alone outside the environment, and then on two ranks inside it.
cd "$folder"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
for job in sky pointing ber bler rough convergence detection; do
    env -i "$program" run "$source/config/$job.cfg" -o "$job.h5" >/dev/null
    inside mpirun --oversubscribe -n 2 "$program" run "$source/config/$job.cfg" -o "$job-ranks.h5" >/dev/null
    "$program" verify "$job-ranks.h5"
    inside python -c 'import sys, sigsweep; assert sigsweep.open(sys.argv[1]).equals(sigsweep.open(sys.argv[2]))' \
        "$job.h5" "$job-ranks.h5"
    inside python -m sigsweep report "$job.h5" -o "$job.html"
done
PATH=$folder/prefix/bin:$PATH inside python -c \
    'import sys, sigsweep; assert sigsweep.compute(sys.argv[1], device="cpu")["ber"].equals(sigsweep.open("ber.h5")["ber"])' \
    "$source/config/ber.cfg"
PATH=$folder/prefix/bin:$PATH inside mpirun --oversubscribe -n 2 python -m sigsweep run "$source/config/points.cfg"
echo "sigsweep builds and runs with conda-forge alone."
