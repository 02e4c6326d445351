"""The jobs from Python: the command's results, as objects; errors; Ctrl-C."""

import io
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import matevo
import numpy
import pandas
import pytest
import runner
from rehearsal import LIMITS, MODEL, XOR

GENETIC = dict(plugin="genetic", generations=20)
SHORT = dict(model=MODEL, task=XOR, optimizer=GENETIC, loop=dict(max_iterations=20))
ENDLESS = {**SHORT, "loop": dict(max_iterations=10**9)}


def contents(folder):
    """Every file of results, without the job's time and place."""
    own = re.compile(b'"(seconds|folder)":')
    timed = ("checkpoint", "checkpoint.previous", "report.html", "drift.csv")
    return {
        path.name: [line for line in path.read_bytes().splitlines() if not own.search(line)]
        for path in Path(folder).iterdir()
        if path.is_file() and path.name not in timed
    }


def interrupt_when(condition):
    def wait():
        runner.wait_until(condition)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=wait, daemon=True).start()


@pytest.mark.parametrize(
    "job, keys",
    [
        ("run", SHORT),
        ("sweep", dict(model=MODEL, task=XOR, sweep=dict(steps=[3] * 5))),
        ("sample", dict(model=MODEL, sample=dict(points=50))),
    ],
)
def test_a_job_writes_the_commands_bytes_from_a_path_or_a_dict(job, keys):
    path = runner.config("experiment.yaml", **keys)
    runner.matevo(job, path, "--out", "command")
    getattr(matevo, job)(path, out="path")
    getattr(matevo, job)(keys, out=Path("dict"))
    assert contents("command") == contents("path") == contents("dict")


def test_one_jobs_result_feeds_the_next():
    samples = matevo.sample(dict(model=MODEL, sample=dict(points=200)))
    assert samples.folder.parent == Path("runs").absolute() and len(samples.samples) == 200
    trained = matevo.train(dict(train=dict(data=samples, hidden=[8], epochs=2)), "trained")
    assert len(pandas.DataFrame(trained.history)) == 2
    surrogate = dict(plugin="mlp", file=trained.folder / "surrogate.safetensors")
    found = matevo.run({**SHORT, "model": surrogate})
    assert matevo.validate(found, on=dict(model=MODEL)).job == "validate"


def test_a_result_has_arrays_and_tables(capsys):
    result = matevo.run({**SHORT, "repeats": 2}, "out", set={"seed": numpy.int64(7)})
    stored = runner.result("out")
    assert "Best:" in capsys.readouterr().out
    assert result.seed == "7" and result["iterations"] == stored["iterations"]
    assert result.best.controls.tolist() == stored["best"]["controls"]
    assert result.device.ranges.shape == (7, 2) and result.device.inputs.dtype.kind == "i"
    assert list(pandas.DataFrame(result.repeats).seed) == ["7", "8"]
    expected = pandas.read_csv("out/history.csv", float_precision="round_trip")
    pandas.testing.assert_frame_equal(pandas.DataFrame(matevo.load("out").history), expected)
    assert {"best", "history"} <= set(dir(result))
    with pytest.raises(AttributeError, match="no 'bets'.*best"):
        print(result.bets)


def test_labellings_keep_their_zeros_and_words_stay_words():
    capacity = dict(kind="capacity", points=3)
    atlas = matevo.run({**SHORT, "task": capacity, "optimizer": "atlas"}).atlas
    assert atlas.labelling[0] == "001" and atlas.solved.dtype.kind == "i"
    Path("rows.csv").write_text("x0,x1,target\n-1,-1,=no\n-1,1,1_0\n1,-1,1_0\n1,1,=no\n")
    result = matevo.run({**SHORT, "task": dict(kind="table", file="rows.csv", positive="1_0")})
    assert list(result.predictions.target) == ["=no", "1_0", "1_0", "=no"]


def test_the_report_is_shown_as_text_in_a_frame(capsys):
    shown = matevo.run({**SHORT, "name": '"><b>é😀'}, quiet=True)._repr_html_()
    assert shown.count("<") == 2 and "é😀" in shown and capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "keys, message",
    [
        ({**SHORT, "taks": 1}, "^unknown key 'taks'; did you mean 'task'"),
        ({**SHORT, "seed": float("nan")}, "^seed must be a whole number"),
        ({**SHORT, "criterion": len}, "decorate it with @matevo.criterion"),
        ("absent.yaml", "absent.yaml: cannot open it"),
    ],
)
def test_bad_input_raises_the_runners_message(keys, message):
    with pytest.raises(matevo.BadInput, match=message):
        matevo.run(keys, "out")
    assert not Path("out").exists()


def test_what_is_no_result_is_refused():
    with pytest.raises(matevo.BadInput, match="not a run folder"):
        matevo.load(".")
    matevo.run(SHORT, "out")
    Path("out/result.json").write_text("{")
    with pytest.raises(matevo.BadInput, match="out/result.json"):
        matevo.load("out")


@pytest.mark.parametrize("network", [None, [dict(layer="dnpu", nodes=1, inputs=[1, 2])]])
def test_predictions_are_the_commands_from_a_file_an_array_or_columns(network):
    rows = pandas.DataFrame(numpy.random.default_rng(1).normal(size=(40, 2)), columns=["a", "b"])
    rows.assign(kind=numpy.where(rows.a > 0, "up", "down")).to_csv("rows.csv", index=False)
    task = dict(kind="table", file="rows.csv", target="kind")
    keys = dict(network=network, stop=dict(epochs=20)) if network else SHORT
    result = matevo.run({**keys, "model": MODEL, "task": task})
    printed = runner.matevo("predict", result.folder, "--data=rows.csv").stdout
    expected = pandas.read_csv(io.StringIO(printed), float_precision="round_trip")
    assert set(expected.predicted) == {"up", "down"}
    for data in ["rows.csv", rows[["b", "a"]], dict(rows), rows.values]:
        pandas.testing.assert_frame_equal(pandas.DataFrame(matevo.predict(result, data)), expected)
    other = matevo.predict(result, rows, on=dict(model="hopping"))
    assert (other.output != expected.output).all()


def test_a_warning_is_pythons_and_points_at_the_call():
    with pytest.warns(matevo.MatevoWarning, match="outside the model's own range") as caught:
        matevo.check({**SHORT, "device": dict(ranges=[-2, 2])})
    assert caught[0].filename == __file__


def test_ctrl_c_checkpoints_and_resuming_changes_nothing():
    """The thread that sends it can only run because the GIL is released."""
    usual = signal.getsignal(signal.SIGINT)
    interrupt_when(lambda: Path("cut/progress.json").exists() and not time.sleep(0.02))
    with pytest.raises(KeyboardInterrupt, match=r"To continue: matevo.resume\('.*/cut'\)"):
        matevo.run(ENDLESS, "cut")
    stopped = matevo.load("cut")
    assert stopped.stop_reason == "interrupted" and Path("cut/checkpoint").exists()
    bound = {"loop.max_iterations": stopped.iterations + 5}
    matevo.resume(stopped, set=bound)
    matevo.run(ENDLESS, "whole", set=bound)
    assert runner.history("cut") == runner.history("whole")
    assert signal.getsignal(signal.SIGINT) is usual
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


def test_ctrl_c_parks_hardware(serve):
    bench = serve()
    interrupt_when(lambda: bench.log.read_text().count(",read,") >= 20)
    with pytest.raises(KeyboardInterrupt):
        matevo.run({**ENDLESS, "backend": bench.backend(), "device": LIMITS}, "out")
    bench.stop()
    bench.assert_unharmed(parked=0)


def test_jobs_run_side_by_side_on_threads():
    threads = [threading.Thread(target=matevo.run, args=(SHORT, name)) for name in "ab"]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert contents("a") == contents("b") and matevo.load("a").iterations == 20


def test_the_module_is_the_command_and_waits_for_no_numpy():
    def python(*words):
        return subprocess.run([sys.executable, *words], capture_output=True, text=True)

    version = python("-X", "importtime", "-m", "matevo", "--version")
    assert version.stdout == runner.matevo("--version").stdout == f"matevo {matevo.__version__}\n"
    assert "numpy" not in version.stderr
    assert python("-m", "matevo", "run", "absent.yaml").returncode == 2
    assert python("-m", "matevo", "run", matevo.CONFIGS / "xor.yaml", "--out=out").returncode == 0
    assert json.loads(Path("out/result.json").read_text())["stop_reason"] == "goal"
    assert all(getattr(matevo, name) for name in dir(matevo))
