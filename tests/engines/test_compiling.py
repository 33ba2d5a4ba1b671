"""Loading and caching the compiled kernels."""

import os
import subprocess
import sys

import pytest
from support import PROGRAM

import cellauto as ca
from cellauto._engines.native import code_cache, inner_loops

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("here")]

INTERRUPTED_IMPORT = """
import os, signal, sys
import cellauto as ca

os.environ["NUMBA_CACHE_DIR"] = "cold"

def interrupt(event, arguments):
    if event == "import" and arguments[0] == "numba.core.errors" and not sent:
        sent.append(signal.raise_signal(signal.SIGINT))

sent = []
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(interrupt)
try:
    ca.Simulation("acorn", engine="hashlife").advance(100)
except KeyboardInterrupt:
    sent.append(None)
    print(ca.Simulation("acorn", engine="hashlife").advance(5206).population)
"""


def test_ctrl_c_while_numba_loads_leaves_it_usable():
    output = subprocess.check_output([sys.executable, "-c", INTERRUPTED_IMPORT], text=True)
    assert output.strip() == "633"


def test_an_unwritable_compile_cache_costs_only_a_compile(here):
    (here / "taken").write_text("a file")
    nowhere = {
        "NUMBA_CACHE_DIR": str(here / "taken" / "cache"),
    }
    command = [*PROGRAM, "run", "soup", "--grid", "1024x1024", "-n", "9000"]
    done = subprocess.run(command, env=os.environ | nowhere, capture_output=True, text=True)
    assert done.returncode == 0 and "Compiling" in done.stderr, done.stderr


def modules_after(code):
    script = f"import sys, cellauto as ca; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_a_job_too_short_to_repay_compiling_gets_kernels_once_it_is_repeated(here):
    command = [*PROGRAM, "run", "soup", "--grid", "1024x1024", "-n", "400"]
    cold = os.environ | {"NUMBA_CACHE_DIR": str(here / "cold")}
    runs = [subprocess.run(command, env=cold, capture_output=True, text=True) for _ in range(4)]
    compiled = ["Compiling" in done.stderr for done in runs]
    assert compiled.count(True) == 1 and not compiled[0]


def test_a_small_run_loads_nothing_heavy():
    loaded = modules_after("ca.run_experiment({'seed': 'acorn', 'generations': 50})")
    assert "numpy" in loaded
    assert not loaded & {"llvmlite", "numba", "numpy.ma", "PIL", "pydantic", "scipy"}


def test_the_cache_needs_no_numba_and_is_never_trusted_blindly(here):
    code = (
        "import sys, cellauto as ca; sim = ca.Simulation(ca.soup(1024, 1024), grid=(1024, 1024));"
        "print(sim.advance(9000).population, 'numba' in sys.modules)"
    )
    population = ca.Simulation(ca.soup(1024, 1024), grid=(1024, 1024)).advance(9000).population

    def compiles(**settings):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(here)} | settings
        done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
        compiled = b"Compiling" in done.stderr
        assert done.stdout.decode().split() == [str(population), str(compiled)], done.stderr
        return compiled

    assert compiles()
    assert not compiles()
    ours = sorted(here.rglob("*.code"))
    assert compiles(NUMBA_CPU_NAME="generic")
    (kernel, loop), foreign = ours, sorted(set(here.rglob("*.code")) - set(ours))
    kernel.write_bytes(foreign[0].read_bytes())
    assert compiles()
    loop.write_bytes(damaged := loop.read_bytes()[:-40])  # which is made again without Numba
    assert not compiles()
    assert len(loop.read_bytes()) > len(damaged)


def test_changed_sources_make_the_cache_stale(here, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(here))
    built = []

    def build():
        built.append(inner_loops.leaves(None))
        return built[-1], True

    for digest in ("one", "one", "two"):
        monkeypatch.setattr(code_cache, "_sources_digest", lambda digest=digest: digest)
        code_cache.cached_routine("leaves", None, build)
    assert len(built) == 2


def test_many_short_runs_in_one_process_get_kernels():
    job = "ca.Simulation(ca.soup(64, 64), grid=(64, 64), engine='simd')"
    ca.Simulation(ca.soup(64, 64), grid=(64, 64), engine="simd").advance(10**5)
    assert "llvmlite.binding" not in modules_after(f"{job}.advance(50)")
    assert "llvmlite.binding" in modules_after(f"[{job}.advance(50) for _ in range(300)]")


def test_many_short_runs_get_kernels_although_the_cache_is_unwritable(here):
    (here / "taken").write_text("a file")
    nowhere = os.environ | {"NUMBA_CACHE_DIR": str(here / "taken" / "cache")}
    command = [*PROGRAM, "run", "soup", "--grid", "128", "--set", "repeats=400", "--workers", "1"]
    done = subprocess.run(command, env=nowhere, capture_output=True, text=True)
    assert done.returncode == 0 and "Compiling" in done.stderr, done.stderr


EVERY_KIND_OF_JOB = """
import cellauto as ca

print(ca.Simulation(ca.soup(512, 512), grid=(512, 512)).advance(300).population)
print(ca.Simulation("acorn").advance(1000).population)
print(ca.sweep("around:Life", size=31, generations=60, soups=1, workers=1).records())
print(ca.search("Life", 6, workers=1).summary())
"""
# Linux's PR_SET_MDWE, which systemd's MemoryDenyWriteExecute sets.
FORBID_EXECUTABLE_MEMORY = """
import ctypes, sys
if ctypes.CDLL(None).prctl(65, *map(ctypes.c_ulong, (1, 0, 0, 0))):  # older kernels lack it
    import llvmlite.binding as llvm

    def forbidden():
        raise PermissionError

    llvm.check_jit_execution = forbidden
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's prctl")
@pytest.mark.parametrize(
    ("prelude", "cause"),
    [
        ("import os; os.environ['NUMBA_DISABLE_JIT'] = '1'", "NUMBA_DISABLE_JIT is set"),
        (FORBID_EXECUTABLE_MEMORY, "forbids executable memory"),
    ],
    ids=["NUMBA_DISABLE_JIT", "no executable memory"],
)
def test_where_no_kernel_may_run_numpy_gives_the_same_results(prelude, cause, capsys):
    script = prelude + EVERY_KIND_OF_JOB + "ca.Simulation('acorn', engine='hashlife').advance(9)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    exec(EVERY_KIND_OF_JOB)
    assert done.stdout == capsys.readouterr().out, done.stderr
    assert cause in done.stderr.splitlines()[-1]
