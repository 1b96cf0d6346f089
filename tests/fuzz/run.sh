#!/usr/bin/env bash
# Fuzzes the readers under ASan and UBSan, and stops at the first finding. The input that caused it
# is kept in build-fuzz/findings. To reproduce the finding, pass that file to the program
# build-fuzz/tests/fuzz/fuzz_NAME.
#
# Usage: tests/fuzz/run.sh [SECONDS [NAME...]]
# SECONDS is the CPU time for each target, 60 by default. The names are those of the folders in
# tests/fuzz/seeds, and the default is all of them.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:-60}
names=("${@:2}")
((${#names[@]})) || mapfile -t names < <(ls tests/fuzz/seeds)
build="build-fuzz"
for name in "${names[@]}"; do
    [[ $seconds =~ ^[1-9][0-9]*$ && -d tests/fuzz/seeds/$name ]] || {
        echo "Usage: tests/fuzz/run.sh [SECONDS [NAME...]], with names from tests/fuzz/seeds" >&2
        exit 2
    }
done

jobs/install-packages.sh clang-19 libclang-rt-19-dev libcmocka-dev libomp-19-dev llvm-19 procps python3
cmake -B "$build" -DCMAKE_C_COMPILER=clang-19 -DSIGSWEEP_CUDA=OFF -DSIGSWEEP_FUZZ=ON >/dev/null
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${names[@]/#/fuzz_}"
TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT

# libFuzzer's own limit is on the wall clock, so a busy machine would fuzz less. SIGUSR1 ends it cleanly.
stop_after_cpu_time() {
    local used
    while used=$(ps -o cputimes= -p "$1"); do
        ((used < seconds)) || kill -USR1 "$1" 2>/dev/null || true
        sleep 1
    done
}

# Usage: fuzz NAME [ARGUMENT...]
# Inputs that reach new code are kept in the corpus, from which the next run starts.
fuzz() (
    mkdir -p "$build/corpus/$1" "$build/findings"
    fuzzer=$BASHPID
    stop_after_cpu_time "$fuzzer" &
    exec "$build/tests/fuzz/fuzz_$1" -timeout=60 -max_len=8192 -entropic_scale_per_exec_time=1 -print_final_stats=1 \
        -artifact_prefix="$build/findings/$1-" "$build/corpus/$1" "tests/fuzz/seeds/$1" "${@:2}"
)

for name in "${names[@]}"; do
    case $name in
    job) fuzz job -dict=tests/fuzz/job.dict config ;;
    library) fuzz library -dict=tests/fuzz/job.dict tests/fuzz/seeds/job ;;
    archive | sigmf | wav) fuzz "$name" -dict=tests/fuzz/recording.dict ;;
    fits_*) fuzz "$name" -dict=tests/fuzz/fits.dict ;;
    table) fuzz table -dict=tests/fuzz/table.dict ;;
    *) fuzz "$name" ;;
    esac
done
echo "The fuzzers found nothing."
