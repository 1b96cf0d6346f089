"""Fails if a CPU kernel is vectorised for AVX2 but not for aarch64.

Usage: python3 tests/vectorised.py BUILD, where tests/aarch64.sh has configured the folder BUILD.
Each *_simd.c is compiled for both processors, and gcc's reports are compared loop by loop.
"""

import json
import linecache
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

# These short loops add in a fixed order, so even AVX2 adds one lane at a time.
ORDERED_SUMS = {
    "for (int i = 0; at + i < end; i++)",
    "#pragma omp simd reduction(+ : total)",  # This stands for the sum of the lanes, after the loop.
    "for (int i = 0; i < ss_min(STRIP, segment->end - segment->begin); i++) {",
}

# gcc's reports leave out code that is written in vector types. These instructions show that it is there.
INSTRUCTIONS = {
    "cpu/acquire/kernels_simd.c": [r"fmla\sv\d+\.4s"],
    "cpu/acquire/wipe_off_simd.c": [r"fmla\sv\d+\.4s"],
    "cpu/ldpc/layered_simd.c": [r"smin\sv\d+\.8h", r"smax\sv\d+\.8h", r"abs\sv\d+\.8h"],
    "cpu/sobol/kernels_simd.c": [r"rbit\sv\d+\.16b"],
}


def for_avx2(command: list[str]) -> list[str]:
    """Turns a command that compiles for aarch64 into one that compiles for AVX2."""
    flags = [
        flag.replace("SS_SIMD_baseline", "SS_SIMD_avx2") for flag in command[1:] if not flag.startswith("--sysroot")
    ]
    return ["x86_64-linux-gnu-gcc", "-mavx2", "-mfma", *flags]


def compile_kernel(command: list[str], vector_bytes: int) -> tuple[Counter[tuple[str, int]], str]:
    """Returns how many copies of each loop use full vectors, by file and line, and the assembly."""
    result = subprocess.run(
        [*command, "-S", "-o", "-", "-fopt-info-vec-optimized"], capture_output=True, text=True, check=False
    )
    if result.returncode:
        sys.exit(result.stderr)
    loops = re.findall(rf"^(.+):(\d+):\d+: optimized: loop vectorized using {vector_bytes} byte", result.stderr, re.M)
    return Counter((file, int(line)) for file, line in loops), result.stdout


def check(source: str, command: list[str]) -> list[str]:
    """Returns what is wrong with one source file."""
    wanted, _ = compile_kernel(for_avx2(command), 32)
    found, assembly = compile_kernel(command, 16)
    print(f"{source}: {wanted.total()} loops are vectorised for AVX2, and {found.total()} for aarch64", flush=True)
    faults = [
        f"{file}:{line}: this loop of {source} is scalar on aarch64"
        for file, line in wanted - found
        if linecache.getline(file, line).strip() not in ORDERED_SUMS
    ]
    faults += [f"{source} lacks {name}" for name in INSTRUCTIONS.get(source, []) if not re.search(name, assembly)]
    if not wanted and source not in INSTRUCTIONS:
        faults.append(f"{source} has nothing to compare: is this a release build?")
    return faults


def main() -> None:
    root = Path(__file__).resolve().parents[1]
    entries = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): shlex.split(entry["command"]) for entry in entries}
    faults = []
    for path in sorted(root.glob("cpu/*/*_simd.c")):
        # The fingerprint is no kernel. It samples the maths functions once, when a job starts.
        if path.name != "fingerprint_simd.c":
            command = commands[path]
            output = command.index("-o")
            faults += check(str(path.relative_to(root)), command[:output] + command[output + 2 :])
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
