"""Device and Search."""

import os
import signal
import subprocess
import sys
import threading

import matevo
import numpy
import pytest
from rehearsal import LIMITS, MODEL, POINTS, XOR

SETTLED = dict(LIMITS, settling=0)
SURROGATE = dict(model=MODEL)
VOLTS = numpy.random.default_rng(1).integers(-60, 60, (40, 7)) / 64  # exact in half precision


@pytest.fixture
def device():
    with matevo.Device(SURROGATE) as opened:
        yield opened


def test_it_measures_as_the_command_does(device, truth):
    assert list(device(POINTS)) == truth
    assert (device.electrodes, device.readouts, device.hardware) == (7, 1, False)
    assert device.ranges.tolist() == [[-1, 1]] * 7


def test_arrays_of_any_type_order_or_stride_are_read_right(device):
    expected = device(VOLTS)
    unaligned = numpy.frombuffer(b"x" + VOLTS.tobytes(), offset=1).reshape(VOLTS.shape)
    strided = numpy.repeat(VOLTS[::-1], 3, axis=1)[::-1, ::3]
    kinds = [VOLTS.astype(kind) for kind in ("f2", "f4", ">f4", ">f8", "g")]
    for volts in [*kinds, numpy.asfortranarray(VOLTS), unaligned, strided, VOLTS.tolist()]:
        assert (device(volts) == expected).all()
    assert (device(VOLTS.reshape(4, 10, 7)) == expected.reshape(4, 10)).all()
    assert device(VOLTS[3]) == expected[3] and device(VOLTS[:0]).shape == (0,)
    many = numpy.broadcast_to(VOLTS, (1700, 40, 7))  # more than are measured at once
    assert (device(many) == expected).all()


@pytest.mark.parametrize("volts", [VOLTS.T, VOLTS.ravel(), 0.5, VOLTS * 1j, [["0"] * 7], [None] * 7])
def test_what_is_no_table_of_volts_is_refused(device, volts):
    with pytest.raises(matevo.BadInput, match="the voltages"):
        device(volts)


def test_a_closed_device_is_refused(device):
    device.close()
    with pytest.raises(ValueError, match="closed"):
        device(VOLTS)


def test_the_gradient_agrees_with_differences(device):
    steps = 1e-3 * numpy.eye(7)
    differences = (device(VOLTS[:, None] + steps) - device(VOLTS[:, None] - steps)) / 2e-3
    slopes = device.gradient(VOLTS)
    assert numpy.median(abs(slopes - differences)) < 0.002 * abs(slopes).mean()
    with matevo.Device({}) as hopping, pytest.raises(matevo.BadInput, match="fit a surrogate"):
        hopping.gradient(VOLTS)


def test_hardware_keeps_its_limits_and_is_parked_by_an_exception(serve, truth):
    bench = serve()
    with pytest.raises(ZeroDivisionError):
        with matevo.Device(dict(backend=bench.backend(), device=SETTLED)) as chip:
            assert chip.hardware and list(chip(POINTS)) == truth
            for bad in [[0] * 6 + [1.5], [numpy.nan] * 7, numpy.ma.masked_equal(POINTS[0], 0)]:
                with pytest.raises(matevo.Error, match="electrode"):
                    chip(bad)
            chip(POINTS)
            raise ZeroDivisionError
    bench.stop()
    bench.assert_unharmed(parked=0)
    assert len(bench.events("read")) == 2 * len(POINTS)


def test_a_chip_that_lags_is_waited_for_by_default(serve, truth):
    bench = serve(lag=0.004)
    with matevo.Device(dict(backend=bench.backend(), device=LIMITS)) as chip:
        with pytest.raises(matevo.Error, match="electrode"):
            chip([POINTS[0], [2] * 7])
        assert not bench.events("read")
        currents = numpy.array([chip(row) for row in [[0] * 7, *POINTS]])[1:]
    assert currents == pytest.approx(truth.expected, abs=0.02 * numpy.ptp(truth.expected))
    bench.stop()
    bench.assert_unharmed(parked=0)


def test_ctrl_c_parks_and_leaves_the_device_usable(serve, truth):
    bench = serve()

    def interrupt():
        bench.wait_for("read", 5)
        os.kill(os.getpid(), signal.SIGINT)

    with matevo.Device(dict(backend=bench.backend(), device=SETTLED)) as chip:
        threading.Thread(target=interrupt).start()
        with pytest.raises(KeyboardInterrupt, match="parked"):
            chip(POINTS * 10000)
        assert list(chip(POINTS)) == truth
    bench.stop()
    bench.assert_unharmed(parked=0)


@pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), 9)"])
def test_hardware_is_parked_when_python_ends_without_closing_it(serve, ending):
    bench = serve()
    keys = dict(backend=bench.backend(), device=SETTLED)
    script = f"import matevo, os; chip = matevo.Device({keys}); chip({POINTS}); {ending}"
    subprocess.run([sys.executable, "-c", script], capture_output=True)  # the guard holds the pipes
    bench.stop()
    bench.assert_unharmed(parked=0)


@pytest.mark.parametrize("optimizer", ["genetic", "cmaes", "random"])
def test_ask_and_tell_find_what_a_run_finds(device, optimizer):
    keys = dict(SURROGATE, task=XOR, criterion="mse", optimizer=optimizer, loop=dict(max_iterations=15))
    ran = matevo.run(keys)
    with matevo.Search(keys) as by_outputs, matevo.Search(keys) as by_fitness:
        assert by_outputs.best is None
        for _ in range(15):
            controls = by_outputs.ask()
            assert (by_outputs.ask() == controls).all() and (by_fitness.ask() == controls).all()
            outputs = device(by_outputs.volts(controls))
            by_outputs.tell(outputs)
            by_fitness.tell(fitness=by_fitness.score(controls, outputs))
        for search in (by_outputs, by_fitness):
            assert (search.best.controls == ran.best.controls).all()
            assert (search.best.fitness, search.evaluations) == (ran.best.fitness, ran.evaluations)
        assert by_outputs.best.gap == ran.best.gap and by_fitness.best.gap is None


def test_an_optimizer_that_wants_gradients_and_subsets_is_served(device):
    task = dict(kind="ring", samples=60, split=[1, 0, 0])
    keys = dict(SURROGATE, task=task, criterion="fisher", optimizer=dict(plugin="adam", batch_size=20))
    with matevo.Search(keys) as search:
        for _ in range(30):
            search.tell(device(search.volts(search.ask())))
        ran = matevo.run(dict(keys, loop=dict(max_iterations=30)))
        assert (search.best.controls == ran.best.controls).all()


def test_mistakes_in_telling_are_refused_and_change_nothing():
    with matevo.Search(dict(task=XOR, optimizer="atlas")) as search:
        with pytest.raises(matevo.BadInput, match="ask first"):
            search.tell([[0] * 4])
        genomes = len(search.ask())
        for answer, message in [
            (dict(outputs=numpy.ones((genomes, 5))), "genomes x points"),
            (dict(), "outputs or fitness"),
            (dict(fitness=numpy.ones(genomes)), "learns from the outputs"),
        ]:
            with pytest.raises(matevo.BadInput, match=message):
                search.tell(**answer)
        search.tell(numpy.full((genomes, 4), numpy.nan))
        assert (search.best, search.iterations) == (None, 1)
    with pytest.raises(matevo.BadInput, match="one set of targets"):
        matevo.Search(dict(task=dict(kind="capacity")))
