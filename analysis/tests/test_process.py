"""Tests the library within a user's process: finding it, imports, threads, forks, signals and memory."""

import multiprocessing
import os
import shutil
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from library import JOBS, assert_same_bits, run_script

import sigsweep
from sigsweep import JobError, Simulator
from sigsweep._binding import loader

ENDLESS = {"paths": 10**12, "store": False}


@pytest.fixture
def nowhere(program, monkeypatch):
    """Hides every library, and returns the folder that is on PATH."""
    monkeypatch.delenv("SIGSWEEP_LIBRARY", raising=False)
    monkeypatch.setenv("PATH", str(program.folder / "path"))
    monkeypatch.setattr(loader, "__file__", str(program.folder / "package/_binding/loader.py"))
    return program.folder


def make_file(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    return path


def test_the_library_is_looked_for_in_order(nowhere, monkeypatch):
    (nowhere / "path").mkdir()
    (nowhere / "path/sigsweep").symlink_to(make_file(nowhere / "prefix/bin/sigsweep"))
    with pytest.raises(FileNotFoundError, match=r"pip install.*PATH.*SIGSWEEP_LIBRARY"):
        loader.find_library()
    for folder in ("prefix/lib/x86_64-linux-gnu", "prefix/lib64", "prefix/lib", "prefix/bin", "package/lib"):
        path = make_file(nowhere / folder / "libsigsweep.so.1")
        assert loader.find_library() == path
    monkeypatch.setenv("SIGSWEEP_LIBRARY", "chosen.so")
    with pytest.raises(FileNotFoundError, match=r"SIGSWEEP_LIBRARY is chosen\.so"):
        loader.find_library()
    path = make_file(nowhere / "chosen.so")
    assert loader.find_library() == path


def test_run_explains_a_missing_or_broken_library(python, library):
    shutil.copy(library, "alone.so")
    for chosen, named in (("absent.so", "absent.so"), ("alone.so", "libsigsweep-command.so.1")):
        done = python.attempt({"fgn": {}}, env={"SIGSWEEP_LIBRARY": chosen})
        assert (done.returncode, done.stderr.count("\n"), named in done.stderr) == (2, 1, True), done.stderr


def test_reading_needs_no_library_and_keeps_its_names(program):
    program.run({"fgn": {"length": 5}})
    script = """
        import sigsweep
        assert sigsweep.open("job.h5").samples.shape == (1, 5) and len(sigsweep.table("job.h5")) == 1
        assert sigsweep.theory.wilson_interval and sigsweep.result.ResultError is sigsweep.ResultError
        assert sigsweep.__version__ and "pool" in dir(sigsweep) and not hasattr(sigsweep, "absent")
        from sigsweep import *
        assert callable(compute) and callable(pool) and callable(sigsweep.compute) and plot.paths
    """
    run_script(script, env=os.environ | {"SIGSWEEP_LIBRARY": "absent.so"})


def test_a_simulator_and_run_import_only_numpy(python, device):
    python.write({"fgn": {}})
    script = """
        import sys, sigsweep, sigsweep.__main__
        sigsweep.Simulator("fgn", device=sys.argv[1])()
        assert sigsweep.__main__.main(["run", "job.cfg", "--device", sys.argv[1]]) == 0
        assert not {"xarray", "pandas", "h5py", "matplotlib", "scipy", "torch"} & set(sys.modules)
    """
    run_script(script, device)


@pytest.mark.parametrize("other", ["h5py", "torch"])
@pytest.mark.parametrize("order", ["before", "after"])
def test_the_order_of_imports_does_not_matter(command, device, other, order):
    pytest.importorskip(other)
    uses = {
        "h5py": "import h5py; assert h5py.File('job.h5')['samples'].size",
        "torch": "import torch; assert torch.fft.fft(torch.ones(99, 4096)).sum() == 99 * 4096",
    }
    wanted = command.fgn(length=2000, paths=64)["samples"]
    script = f"""
        {uses[other] if order == "before" else ""}
        import sigsweep
        paths = sigsweep.Simulator("fgn", device="{device}", length=2000, paths=64)
        paths(length=3000)
        {uses[other]}
        paths()["samples"].tofile("got")
    """
    run_script(script)
    assert Path("got").read_bytes() == wanted.tobytes()


def test_threads_may_share_a_simulator_or_have_their_own(device):
    shared = Simulator("fgn", device=device, paths=20)

    def draw(length):
        return shared(length=length), Simulator("fgn", device=device, paths=20, length=length)()

    lengths = range(100, 2100, 50)
    with ThreadPoolExecutor(4) as pool:
        for length, pair in zip(lengths, list(pool.map(draw, lengths)), strict=True):
            for got in pair:
                assert_same_bits(got, shared(length=length))


@contextmanager
def signal_soon(handler):
    """Sends this process a signal after a moment. With Python's default handler, it stands for Ctrl-C."""
    previous = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def test_ctrl_c_ends_an_endless_call(device):
    paths = Simulator("fgn", device=device, **JOBS["fgn"])
    wanted = paths()
    with signal_soon(signal.default_int_handler), pytest.raises(KeyboardInterrupt):
        paths(batch=None, **ENDLESS)
    assert_same_bits(paths(), wanted)


def test_ctrl_c_ends_an_endless_realization_each_time(device):
    link = Simulator("channel", device=device, length=10**12, store=False)
    for _ in range(2):
        with signal_soon(signal.default_int_handler), pytest.raises(KeyboardInterrupt):
            link()


def test_ctrl_c_ends_an_endless_batch(device):
    batches = Simulator("detect", device=device, **JOBS["detect"] | {"trials": 10**12, "batch": 10**7}).batches()
    with signal_soon(signal.default_int_handler), pytest.raises(KeyboardInterrupt):
        next(batches)


@pytest.mark.parametrize("group", [{}, {"reduce": {"function": "f.py:f"}}])
def test_ctrl_c_ends_an_endless_job(device, group, capfd):
    Path("f.py").write_text("def f(batch):\n    return {'x': batch['samples'][:, 0]}\n")
    job, compute = {"fgn": {"paths": 10**9, "store": False, "batch": 1000}} | group, sigsweep.compute
    with signal_soon(signal.default_int_handler), pytest.raises(KeyboardInterrupt):
        compute(job, device=device)
    assert capfd.readouterr() == ("", "")


def test_a_call_from_within_a_call_is_refused(device):
    paths = Simulator("fgn", device=device, length=5)
    for use in (paths, paths.close):
        with signal_soon(lambda *_, use=use: use()), pytest.raises(RuntimeError, match="in the middle of a call"):
            paths(**ENDLESS)
    assert paths()["samples"].shape == (1, 5)


def in_child(method, work, *arguments):
    """Returns what a function returns in a child process, or the exception that it raises there."""
    context = multiprocessing.get_context(method)
    answers = context.Queue()
    child = context.Process(target=answer, args=(answers, work, *arguments))
    child.start()
    try:
        return answers.get(timeout=120)
    finally:
        child.kill()
        child.join()


def answer(answers, work, *arguments):
    try:
        answers.put(work(*arguments))
    except Exception as error:
        answers.put(error)


def test_the_cpu_works_in_a_child_that_is_forked_during_another_threads_call(device):
    paths, stop = Simulator("fgn", device="cpu", paths=200, batch=150), threading.Event()
    wanted, batches = paths(), paths.batches()
    next(batches)

    def keep_busy():
        while not stop.is_set():
            paths(paths=2000, store=False)

    thread = threading.Thread(target=keep_busy)
    thread.start()
    try:
        time.sleep(0.02)
        assert_same_bits(in_child("fork", paths), wanted)
        assert_same_bits(in_child("fork", next, batches), {"samples": wanted["samples"][150:]})
    finally:
        stop.set()
        thread.join()


def test_a_simulator_goes_to_a_spawned_child(device):
    paths = Simulator("fgn", device=device, **JOBS["fgn"])
    assert_same_bits(in_child("spawn", paths), paths())


def test_the_gpu_is_refused_in_a_forked_child(device):
    if device != "gpu":
        pytest.skip("it needs --device=gpu")
    paths = Simulator("fgn", device=device)
    for work in (paths, lambda: Simulator("fgn", device=device)()):
        error = in_child("fork", work)
        assert isinstance(error, JobError)
        assert "fork" in str(error)


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def test_100000_calls_grow_no_memory(device):
    """This watches the free memory of the whole GPU, so nothing else may use it meanwhile."""
    torch = pytest.importorskip("torch") if device == "gpu" else None
    paths = Simulator("fgn", device=device, xp=torch, length=8, paths=2)

    def bytes_after(calls):
        for number in range(calls):
            paths(offset=number // 10)
            if number % 100 == 0:  # A Simulator that nobody closes must free its handle too.
                list(Simulator("fgn", device=device, xp=torch, length=8).batches())
        return resident_bytes(), -torch.cuda.mem_get_info()[0] if torch else 0

    before, after = bytes_after(2000), bytes_after(100_000)
    assert after[0] - before[0] < 2**20  # One leaked block for each call would take three times as much.
    assert after[1] <= before[1]


def test_a_failed_allocation_is_a_memory_error(device):
    if device != "cpu":
        pytest.skip("CUDA does not work under a limit of the address space")
    script = """
        import resource, sigsweep
        paths = sigsweep.Simulator("fgn", device="cpu", length=5)
        paths()
        size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + 2**27, -1))
        for parameters in ({"paths": 2**24}, {"length": 2**26, "store": False}):
            try:
                paths(**parameters)
            except MemoryError as error:
                print(error)
        assert paths()["samples"].shape == (1, 5)
    """
    assert ["batches" in line for line in run_script(script).splitlines()] == [True, True]
