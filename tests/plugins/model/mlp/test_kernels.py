"""Every kernel's numbers, by check_kernel.c. The NEON kernel is cross-compiled and emulated."""

import os
import platform
import shutil
import subprocess

import pytest
from runner import BUILD, SOURCE

MLP = SOURCE / "plugins" / "model" / "mlp"
FUSED = ["avx512", "avx2", "neon"]
CROSS_COMPILER, EMULATOR = "aarch64-linux-gnu-gcc", "qemu-aarch64"


def digest(*command):
    """None if the processor lacks the kernel."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert done.returncode in (0, 2), done.stdout + done.stderr
    return done.stdout if done.returncode == 0 else None


def native_digests():
    return {digest(BUILD / "test" / "check_kernel", kernel) for kernel in FUSED} - {None}


def test_the_portable_kernel_is_right():
    assert digest(BUILD / "test" / "check_kernel", "portable")


def test_kernels_with_fused_multiply_adds_are_right_and_agree_to_the_bit():
    if not (digests := native_digests()):
        pytest.skip("this processor has only the portable kernel")
    assert len(digests) == 1


@pytest.mark.skipif(platform.machine() == "aarch64", reason="NEON runs here by itself")
@pytest.mark.skipif("MATEVO_SANITIZED" in os.environ, reason="the same program in every build")
def test_the_neon_kernel_is_right_and_agrees_to_the_bit(tmp_path):
    if not all(map(shutil.which, (CROSS_COMPILER, EMULATOR))):
        pytest.skip(f"needs {CROSS_COMPILER} and {EMULATOR}")
    sources = [
        SOURCE / "tests/plugins/model/mlp/check_kernel.c",
        SOURCE / "common/plugin_support/volts.c",
        *MLP.glob("kernel*.c"),
        *(MLP / f"{name}.c" for name in ("network", "forward", "gradient")),
        *(MLP / "train" / f"{name}.c" for name in ("passes", "shape", "transpose")),
    ]
    flags = "-std=c11 -O2 -ffp-contract=off -D_GNU_SOURCE -static -Wall -Wextra -Wconversion -Werror"
    program = tmp_path / "check_kernel"
    includes = [f"-I{SOURCE}", f"-I{SOURCE / 'include'}"]
    subprocess.run([CROSS_COMPILER, *flags.split(), *includes, *sources, "-lm", "-o", program], check=True)
    neon = digest(EMULATOR, program, "neon")
    assert neon and native_digests() <= {neon}
