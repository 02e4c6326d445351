"""matevo works outside its checkout: installed, moved, unpacked from a package, or cloned."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from precompiled import precompiled_header_flags
from runner import BUILD, SANITIZED, SOURCE

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized build is never installed")


def call(*words, status=0, **variables):
    """Runs a command with no variable that could lead back to the checkout."""
    environment = {"PATH": os.environ["PATH"], "HOME": os.getcwd(), **variables}
    done = subprocess.run(list(map(str, words)), env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def run(prefix, config, *arguments, **variables):
    call(
        prefix / "bin/matevo",
        "run",
        prefix / "share/matevo" / config,
        "--out=out",
        *arguments,
        **variables,
    )
    found = json.loads(Path("out/result.json").read_text())
    assert Path("out/report.html").exists()
    shutil.rmtree("out")
    return found


def assert_runs_the_main_job(prefix):
    best = run(prefix, "configs/xor.yaml")["best"]
    assert best["correlation"] >= 0.99 and best["gap"] >= 1
    log = call(prefix / "bin/matevo", "plugins", "model", LD_DEBUG="files")
    assert f"{prefix}/lib/matevo/model/hopping.so" in log and f"{BUILD}/" not in log


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", BUILD, "--prefix", folder / "first", "--strip")
    return (folder / "first").rename(folder / "moved é")


def test_a_moved_install_runs(prefix):
    assert_runs_the_main_job(prefix)
    for entry in [
        "lib/libmatevo.so.1",
        "share/man/man1/matevo.1",
        "share/bash-completion/completions/matevo",
        "share/doc/matevo/docs/writing-plugins.md",
    ]:
        assert (prefix / entry).exists()
    for path in [*prefix.glob("lib/cmake/*/*"), *prefix.glob("lib/pkgconfig/*")]:
        assert str(SOURCE) not in path.read_text() and str(prefix.parent) not in path.read_text()


def test_a_new_plugin_builds_against_it(prefix):
    call(prefix / "bin/matevo", "plugin", "new", "criterion", "mine")
    assert " 0 failed" in call("make", "-C", "mine", "CFLAGS=", "test")


@pytest.mark.parametrize("compiler", ["cc", "c++"])
def test_the_manuals_program_builds_against_it_with_pkg_config(prefix, compiler):
    manual = (prefix / "share/doc/matevo/docs/writing-plugins.md").read_text()
    Path("embed.c").write_text(manual.split("## Embedding")[1].split("```")[1].removeprefix("c"))
    os.symlink(prefix / "share/matevo/configs", "configs")
    os.symlink(prefix, "plain")  # a shell would split the flags at the space
    flags = call("pkg-config", "--cflags", "--libs", "matevo", PKG_CONFIG_PATH="plain/lib/pkgconfig")
    call(compiler, "embed.c", *flags.split())
    assert "The files are in embedded" in call("./a.out", LD_LIBRARY_PATH="plain/lib")


def test_the_examples_build_against_it_and_run(prefix):
    strict = "-DCMAKE_C_FLAGS=-Wall -Wextra -Wconversion -Werror"
    examples = prefix / "share/matevo/examples"
    call("cmake", "-GNinja", "-S", examples, "-Bbuilt", f"-DCMAKE_PREFIX_PATH={prefix}", strict)
    call("cmake", "--build", "built")
    runner, path = prefix / "bin/matevo", dict(MATEVO_PLUGIN_PATH="built")

    call(runner, "plugin", "test", "built/gap_power.so")
    free, dear = (
        run(prefix, "examples/criterion/gap_power.yaml", f"--set=criterion.price={price}", **path)["best"]
        for price in [0, 2]
    )
    assert free["gap"] > dear["gap"]
    assert sum(v * v for v in free["controls"]) > 2 * sum(v * v for v in dear["controls"])

    call(runner, "plugin", "test", "built/recorder.so", "--set=backend.file=tested.csv")
    found = run(prefix, "examples/backend/recorder.yaml", "--set=backend.file=points.csv", **path)
    assert len(Path("points.csv").read_text().splitlines()) == found["measurements"]

    call(runner, "plugin", "test", "built/resistors.so")
    best = run(prefix, "examples/backend/resistors.yaml", MATEVO_LOCK_DIR=Path.cwd(), **path)["best"]
    assert best["gap"] == pytest.approx(20)

    assert float(call("built/stencil").split()[-2]) == pytest.approx(0.25, abs=0.005)

    volts = call("built/ask_tell").splitlines()[1]
    Path("volts.csv").write_text(volts + "\n")
    table = call(runner, "eval", prefix / "share/matevo/configs/xor.yaml", "--points=volts.csv", "--quiet")
    assert float(table.split()[-1].split(",")[-1]) == pytest.approx(3, abs=0.02)


def test_the_tarball_runs():
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "TGZ", "-B", Path.cwd())
    (archive,) = Path().glob("matevo-*.tar.gz")
    call("tar", "xf", archive)
    assert_runs_the_main_job(Path(archive.name.removesuffix(".tar.gz")).resolve())


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="not a Debian system")
def test_the_debian_package_runs():
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "DEB", "-B", Path.cwd())
    (package,) = Path().glob("matevo_*.deb")
    needs = call("dpkg-deb", "--field", package, "Depends")
    assert all(library in needs for library in ["libglib", "libyaml", "libopenblas", "libsqlite"])
    call("dpkg-deb", "--extract", package, "root")
    assert_runs_the_main_job(Path("root/usr").resolve())


@pytest.mark.skipif(not (SOURCE / ".git").exists(), reason="not a git checkout")
def test_a_clone_builds_installs_and_runs():
    """Unoptimised, to be quick; and as on a machine that has neither MPI nor OpenCL."""
    Path(".gitconfig").write_text("[safe]\ndirectory = *\n")  # the checkout may be another user's
    clone = Path("my clone é")
    call("git", "clone", "--quiet", "--depth=1", SOURCE.as_uri(), clone)
    options = [
        "BUILD_TESTING=OFF",
        "CMAKE_BUILD_TYPE=None",
        f"CMAKE_C_FLAGS={precompiled_header_flags()}",
    ]
    options += [f"CMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ["MPI", "OpenCL"]]
    call(
        "cmake",
        "-GNinja",
        "-S",
        clone,
        "-B",
        clone / "build",
        *(f"-D{option}" for option in options),
    )
    call(
        "cmake",
        "--build",
        clone / "build",
        "--target",
        "product",
        "-j",
        len(os.sched_getaffinity(0)),
    )
    prefix = Path("prefix").resolve()
    call("cmake", "--install", clone / "build", "--prefix", prefix)
    shutil.rmtree(clone)
    assert_runs_the_main_job(prefix)
    for backend, package in [("mpi", "libopenmpi-dev"), ("opencl", "ocl-icd-opencl-dev")]:
        config = prefix / "share/matevo/configs/xor.yaml"
        assert package in call(prefix / "bin/matevo", "check", config, f"--set=backend={backend}", status=2)
