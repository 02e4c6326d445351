"""Training a 5 x 90 network: its speed beside PyTorch's, and its memory."""

import itertools
import subprocess
from pathlib import Path

import peers
import pytest
from harness import Row, interleave, median_row, peak_mib, ratio_row
from runner import MATEVO, SOURCE, config, run

CHIP = {"plugin": "mlp", "file": SOURCE / "configs" / "hopping.safetensors"}
BATCH_SIZE = 256
LOAD = """import safetensors.torch as s
tensors = s.load_file("large-fit/surrogate.safetensors")
print(sum(tensor.numel() for tensor in tensors.values()))"""


def sample(out, points):
    run(out, "sample", model=CHIP, sample={"points": points, "csv": False})


def speed_rows(python):
    sample("small", 200 * BATCH_SIZE)
    numbers = itertools.count()

    def ours(threads):
        options = dict(data="small", epochs=2, split=[1], batch_size=BATCH_SIZE, threads=threads)
        return run(f"fit{next(numbers)}", "train", train=options)["samples_per_second"]

    script = Path(__file__).with_name("peer_training.py")
    command = [python, script, "small/samples.npy", str(BATCH_SIZE)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def theirs(threads):
            print(threads, file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        for threads, name in ((1, "1 thread"), (2, "2 threads")):
            theirs(threads)  # warms it up
            rates = interleave({"ours": lambda: ours(threads), "theirs": lambda: theirs(threads)}, 9)
            yield median_row(f"matevo train, {name}", rates["ours"], "samples/s")
            yield median_row(f"PyTorch, {name}", rates["theirs"], "samples/s")
            yield ratio_row(f"matevo / PyTorch, {name}", rates["ours"], rates["theirs"], at_least=4.5)


def rows():
    sample("large", 3_000_000)
    command = [MATEVO, "train", config(train={"data": "large", "epochs": 1}), "--out", "large-fit"]
    yield Row("peak memory, training on 3,000,000 samples", peak_mib(command), "MiB", at_most=300)

    python = peers.python("torch", "safetensors")
    if not python:
        pytest.skip("PyTorch is not installed; add --peers")
    loaded = int(subprocess.run([python, "-c", LOAD], check=True, capture_output=True).stdout)
    yield Row("parameters that the safetensors package loads", loaded, at_least=33571, at_most=33571)
    yield from speed_rows(python)
