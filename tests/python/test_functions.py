"""Criteria and models in Python, from a session and from files."""

import signal
import threading
import time
import traceback
from pathlib import Path
from typing import Annotated, Literal

import matevo
import numpy
import pytest
import runner
from rehearsal import MODEL, XOR

GENETIC = dict(plugin="genetic", generations=10)
SHORT = dict(model=MODEL, task=XOR, optimizer=GENETIC, loop=dict(max_iterations=10))
MARGIN = """import matevo

@matevo.criterion(direction="higher")
def margin(outputs, targets, controls, *, worth=0.1):
    gap = outputs[:, targets == 1].min(axis=1) - outputs[:, targets == 0].max(axis=1)
    return gap - worth * (controls**2).sum(axis=1)
"""
COUPLING = numpy.array([[0.9, 1.3, 1.1, -0.7], [0.2, -0.5, 0.4, 1.0]])


def define(source=MARGIN):
    """As a notebook's cell does."""
    names = {"__name__": "__main__"}
    exec(source, names)
    return names["margin"]


def run(criterion, out=None, **keys):
    return matevo.run({**SHORT, "criterion": criterion, **keys}, out, quiet=True)


def test_a_function_scores_as_the_same_criterion_in_c():
    ours, theirs = run(dict(plugin=define(), worth=0), "ours"), run("gap", "theirs")
    assert runner.history(ours) == runner.history(theirs)
    assert ours.criterion == dict(name="margin", direction="higher")


def test_a_file_gives_the_same_from_the_command_and_from_python():
    Path("sub").mkdir()
    Path("sub/margin.py").write_text(f"import helper\nprint('loaded')\n{MARGIN}")
    Path("sub/helper.py").touch()
    path = runner.config("sub/c.yaml", **SHORT, criterion=dict(plugin="margin.py", worth=0.2))
    done = runner.matevo("run", path, "--out=command")
    assert "loaded" in done.stderr and "loaded" not in done.stdout
    file, function = matevo.run(path), run(dict(plugin=define(), worth=0.2))
    assert runner.history("command") == runner.history(file) == runner.history(function)
    assert runner.history(run(define())) != runner.history(file)
    Path("sub/margin.py").write_text(MARGIN.replace("higher", "lower"))
    assert matevo.run(path).criterion.direction == "lower"


def test_options_arrive_checked_and_typed():
    seen = []

    @matevo.criterion(direction="lower")
    def typed(
        outputs,
        *,
        needed,
        count=3,
        on=False,
        mode: Literal["a", "b"] = "a",
        scale: Annotated[float, "How much"] = 1,
        weights=numpy.ones(2),
        pair=(1, 2.5),
        file: Path | None = None,
        limit=numpy.inf,
        simulator=threading,
    ):
        seen[:] = [needed, count, on, mode, scale, weights.sum(), pair, file, limit, simulator]
        return outputs[:, 0]

    run(dict(plugin=typed, needed=2))
    assert seen == [2, 3, False, "a", 1, 2, (1, 2.5), None, numpy.inf, threading]
    given = dict(needed=0.5, count=4.0, on="yes", mode="B", scale=0.5, weights=[2, 3], file="f")
    run(dict(plugin=typed, **given))
    assert seen[:8] == [0.5, 4, True, "b", 0.5, 5, (1, 2.5), Path("f").absolute()]
    assert type(seen[1]) is int
    for options, message in [
        (dict(), "criterion.needed is missing"),
        (dict(needed=1, cuont=1), "unknown key 'cuont' in criterion; did you mean 'count'"),
        (dict(needed=1, count=1.5), "criterion.count must be a whole number"),
        (dict(needed=1, mode="c"), "unknown value 'c'"),
    ]:
        with pytest.raises(matevo.BadInput, match=message):
            run(dict(plugin=typed, **options))


@pytest.mark.parametrize(
    "change",
    [
        lambda scores: scores.astype(">f8"),
        lambda scores: scores.astype(numpy.longdouble),
        lambda scores: numpy.repeat(scores[::-1], 2)[::-2],
        lambda scores: scores[:, None],
        lambda scores: scores.tolist(),
    ],
)
def test_scores_of_any_type_or_stride_are_read_right_and_arguments_are_the_functions_own(change):
    margin = define()

    @matevo.criterion(direction="higher")
    def changed(outputs, targets, controls):
        scores = margin(outputs, targets, controls)
        outputs[:] = targets[:] = controls[:] = 0
        return change(scores)

    assert runner.history(run(changed)) == runner.history(run(margin))


@pytest.mark.parametrize(
    "answer, message",
    [
        (None, "real numbers, not None"),
        (1.0, r"shape \(26,\)"),
        ([1j] * 26, "not an array of comp"),
    ],
)
def test_a_wrong_answer_is_named(answer, message):
    wrong = matevo.criterion(direction="higher", name="wrong")(lambda outputs: answer)
    with pytest.raises(matevo.Error, match=f"the criterion 'wrong' returns must .*{message}"):
        run(wrong, optimizer=dict(plugin="genetic", partition=[4, 22]))


def test_an_exception_keeps_its_traceback_and_the_mended_function_resumes(capsys):
    broken = define(MARGIN.replace("    gap =", "    1 / next(left)\n    gap =") + "left = iter([1] * 5 + [0])")
    with pytest.raises(ZeroDivisionError) as caught:
        run(broken, "cut")
    assert traceback.extract_tb(caught.tb)[-1].name == "margin"
    assert "cut'), in a Python that has defined margin" in caught.value.__notes__[0]
    assert "ZeroDivisionError" in matevo.load("cut").error
    refusal = runner.matevo("resume", "cut", status=2).stderr
    assert "python:margin" in refusal and "define it again in Python" in refusal
    mended = define()
    matevo.resume("cut")
    assert "has defined margin" in capsys.readouterr().out
    assert runner.history("cut") == runner.history(run(mended))


def test_resume_never_guesses_among_the_functions_of_a_factory():
    def make(sign):
        @matevo.criterion(direction="higher")
        def made(outputs):
            return sign * outputs[:, 0]

        return made

    up, down = make(1), make(-1)
    first, more = run(up), {"loop.max_iterations": 20}
    assert first.best.outputs[0] > run(down).best.outputs[0]
    with pytest.raises(matevo.BadInput, match="several functions are named made"):
        matevo.resume(first, set=more)
    matevo.resume(first, set=more, functions=[up])
    assert runner.history(first) == runner.history(run(up, loop=dict(max_iterations=20)))
    with pytest.raises(matevo.BadInput, match="run the code that defines absent"):
        run("python:absent")


def test_ctrl_c_breaks_into_a_slow_function():
    calls = iter(range(1000))

    @matevo.model(ranges=[(-1, 1)] * 4)
    def slow(volts):
        if next(calls) == 3:
            signal.raise_signal(signal.SIGINT)
            time.sleep(100)
        return numpy.sin(volts @ COUPLING[0])

    with pytest.raises(KeyboardInterrupt, match="has defined slow"):
        run("gap", "cut", model=slow)
    assert matevo.load("cut").stop_reason == "interrupted"
    assert runner.history(matevo.resume("cut")) == runner.history(run("gap", model=slow))


def test_a_model_gets_whole_batches_on_the_callers_thread_and_may_use_a_device():
    calls = []
    with matevo.Device(dict(model=MODEL)) as inner:

        @matevo.model(ranges=inner.ranges)
        def wrapped(volts):
            calls.append((len(volts), threading.get_ident()))
            return inner(volts)

        volts = numpy.random.default_rng(1).uniform(-1, 1, (5000, 7))
        with matevo.Device(dict(model=wrapped, backend=dict(plugin="cpu", threads=4))) as outer:
            assert (outer(volts) == inner(volts)).all()
    assert calls == [(5000, threading.get_ident())]


def test_gradients_drive_adam_with_several_readouts():
    def slopes(volts, *, gain):
        return gain * numpy.cos(volts @ COUPLING.T)[:, :, None] * COUPLING

    @matevo.model(ranges=[(-1, 1)] * 4, readouts=2, gradient=slopes)
    def waves(volts, *, gain=1.0):
        return gain * numpy.sin(volts @ COUPLING.T)

    @matevo.criterion(direction="lower", gradient=lambda outputs, _, controls: (0 * outputs, 2 * (controls - 0.3)))
    def near(outputs, _, controls):
        return ((controls - 0.3) ** 2).sum(axis=1)

    @matevo.criterion(direction="higher", gradient=lambda outputs: 0 * outputs + [1, 0, 0, 0])
    def first(outputs):
        return outputs[:, 0]

    keys = dict(model=dict(plugin=waves, gain=3), optimizer="adam", loop=dict(max_iterations=300))
    assert run(near, **keys).best.controls == pytest.approx([0.3, 0.3], abs=0.01)
    grid = matevo.sweep(dict(model=keys["model"], task=XOR, criterion=first, sweep=dict(steps=[41, 41])))
    assert run(first, **keys).best.fitness == pytest.approx(grid.best.fitness, abs=0.01)
    volts = numpy.random.default_rng(1).uniform(-1, 1, (300, 4))
    with matevo.Device(dict(model=keys["model"])) as device:
        assert device.gradient(volts) == pytest.approx(slopes(volts, gain=3), abs=1e-6)


def test_a_network_trains_on_a_python_model_with_a_python_loss():
    def slopes(volts):
        return numpy.outer(numpy.cos(volts @ COUPLING[0]), COUPLING[0])

    @matevo.model(ranges=[(-1, 1)] * 4, gradient=slopes)
    def wave(volts):
        return numpy.sin(volts @ COUPLING[0])

    def by_outputs(outputs, targets):
        return 2 * (outputs - targets) / len(targets)

    @matevo.criterion(direction="lower", gradient=by_outputs)
    def loss(outputs, targets, controls):
        return ((outputs - targets) ** 2).mean(axis=1)

    rows = numpy.random.default_rng(1).uniform(-1, 1, (60, 2))
    table = numpy.column_stack([rows, rows @ [0.3, 0.2]])
    numpy.savetxt("rows.csv", table, delimiter=",", header="x0,x1,target", comments="")
    network = [dict(layer="linear", outputs=2), dict(layer="dnpu", inputs=[1, 2]), "scale"]
    keys = dict(model=wave, task=dict(kind="table", file="rows.csv"), network=network)
    result = matevo.run(dict(keys, criterion=loss, stop=dict(epochs=200)))
    assert matevo.predict(result, rows).predicted == pytest.approx(table[:, 2], abs=0.05)
    with pytest.raises(matevo.BadInput, match="a network is trained by run"):
        matevo.Search(keys)


@pytest.mark.parametrize("kind", ["criterion", "model"])
def test_a_new_plugin_conforms_and_runs(kind):
    runner.matevo("plugin", "new", kind, "my-first", "--python")
    assert " 0 failed, 0 warned" in runner.matevo("plugin", "test", "my-first.py").stdout
    keys = {"task": XOR, "stop": dict(gap=0.1), kind: "my-first.py"}
    assert matevo.run(keys).stop_reason == "goal"
    assert "exists already" in runner.matevo("plugin", "new", kind, "my-first", "--python", status=2).stderr


@pytest.mark.parametrize(
    "source, status, words",
    [
        (MARGIN, 0, " 0 failed, 0 warned"),
        (MARGIN.replace("return gap", "return gap / gap.max()"), 1, "FAIL  independence"),
        (MARGIN.replace('r")', 'r", gradient=lambda outputs: outputs)'), 1, "FAIL  gradient"),
        (MARGIN.replace("gap - ", "gpa - "), 1, 'mine.py", line 6, in margin'),
        (MARGIN.replace("):", ")"), 2, "SyntaxError"),
        (MARGIN + MARGIN.replace("margin", "other"), 2, "but has margin, other"),
        ("import sys\nsys.exit()", 2, "SystemExit"),
    ],
)
def test_the_plugin_test_finds_faults(source, status, words):
    Path("mine.py").write_text(source)
    done = runner.matevo("plugin", "test", "mine.py", status=status)
    assert words in done.stdout + done.stderr


def test_the_command_needs_python_only_for_a_python_file(monkeypatch):
    monkeypatch.setenv("MATEVO_PYTHON", "./absent")
    Path("margin.py").write_text(MARGIN)
    path = runner.config(**SHORT)
    runner.matevo("check", path)
    refusal = runner.matevo("check", path, "--set=criterion=margin.py", status=2).stderr
    assert "cannot use the Python './absent'" in refusal
