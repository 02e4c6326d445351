"""`matevo plugin test` passes every shipped plugin, and explains what is wrong with broken ones."""

import re
import select
import socket
from pathlib import Path

import pytest
from plugin_builder import build, compile_shared
from runner import BUILD, SOURCE, matevo

SHIPPED = sorted((BUILD / "lib/matevo").glob("*/*.so"))

OPTIONS = {
    "mlp": [f"model.file={SOURCE / 'configs/hopping.safetensors'}"],
    "command": ["backend.command=[touch, started]", "backend.electrodes=3"],
    "scpi": [
        "backend.source={preset: qdac2, address: 'ADDRESS', channels: [1, 2, 3]}",
        "backend.meter={address: 'ADDRESS', read: 'READ?'}",
    ],
    "nidaqmx": [
        "backend.instrument_type=cdaq_to_nidaq",
        "backend.activation_sampling_frequency=1000",
        "backend.readout_sampling_frequency=1000",
        "backend.devices={activation_instrument: out, activation_channels: [0, 1, 2],"
        " readout_instrument: in, readout_channels: [0]}",
    ],
}


def verdicts(output):
    return {name: (verdict, text) for verdict, name, text in re.findall(r"^(\w+) +(.+?)  +(.*)", output, re.M)}


def test_all_six_kinds_are_shipped():
    assert len({path.parent.name for path in SHIPPED}) == 6


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_a_shipped_plugin_conforms_and_touches_no_instrument(path):
    with socket.create_server(("127.0.0.1", 0)) as instrument:
        address = "%s:%d" % instrument.getsockname()
        settings = ["--set=" + text.replace("ADDRESS", address) for text in OPTIONS.get(path.stem, [])]
        done = matevo("plugin", "test", path, "--timeout=200", *settings, status=None)
        assert not select.select([instrument], [], [], 0)[0] and not Path("started").exists()
    assert done.returncode == 0 and " 0 failed, 0 warned" in done.stdout, done.stdout + done.stderr


SCORE = "scores[genome] = gap / spread"
SCORE_START = "(void)error;"
WRONG_GRADIENT = (
    "static mv_status slope(void *s, const mv_score_batch *b, double *o, double *c, mv_error *e)"
    "{ o[0] = 1234; return MV_OK; } static const mv_criterion_gradient_extension g = {slope};"
    "static const mv_extension x[] = {{MV_CRITERION_GRADIENT_EXTENSION, &g}, {0}};"
    "MV_PLUGIN(.extensions = x,"
)
WRONG_PULL_BACK = (
    "static mv_status pull(void *s, const mv_batch *b, const double *w, double *g, mv_error *e)"
    "{ memset(g, 0, 8 * b->genomes * b->layout.control_count); return MV_OK; }"
    "static const mv_model_gradient_extension g = {pull};"
    "static const mv_extension x[] = {{MV_MODEL_GRADIENT_EXTENSION, &g}, {0}};"
    "MV_PLUGIN(.extensions = x,"
)
WRONG_JACOBIAN = (
    "static mv_status ready(void *s, size_t *bytes, mv_error *e) { *bytes = 0; return MV_OK; }"
    "static mv_status flat(void *s, const mv_batch *b, size_t first, size_t count, void *w,"
    "double *c, float *slopes, mv_error *e)"
    "{ memset(slopes, 0, 4 * count * ELECTRODES); return evaluate(s, b, first, count, w, c, e); }"
    "static const mv_model_jacobian_extension j = {ready, flat};"
    "static const mv_extension x[] = {{MV_MODEL_JACOBIAN_EXTENSION, &j}, {0}};"
    "MV_PLUGIN(.extensions = x,"
)
LOCAL_RANGES = "mv_range local[ELECTRODES]; info->ranges = local;"
SHARED_SCRATCH = (
    "static volatile double shared; shared = current(self, volts);"
    "extern int usleep(unsigned); usleep(100); currents[i] = shared;"
)

# The kind, the text of its template and what replaces it, the check that fails and what it says.
BROKEN = [
    ("criterion", SCORE_START, "*(volatile int *)0 = 1;", "bounds", "crashed in `score`"),
    ("criterion", SCORE_START, "exit(0);", "bounds", "never call exit"),
    ("criterion", SCORE_START, "return MV_FAILED;", "bounds", "gave no message"),
    ("criterion", SCORE_START, "scores[batch->genomes] = 0;", "bounds", "past the end of `scores`"),
    ("criterion", SCORE_START, "*(double *)batch->outputs = 0;", "bounds", "read-only `outputs`"),
    ("criterion", "genome = 0", "genome = 1", "bounds", "scores[0] of 6 was never set"),
    ("criterion", SCORE, "scores[genome] = NAN", "bounds", "no genome could ever win"),
    ("criterion", SCORE, SCORE + " + rand()", "determinism", "for the same outputs"),
    ("criterion", SCORE, SCORE + " + genome", "independence", "alone in the batch"),
    ("criterion", SCORE, "if (spread == 0) abort();" + SCORE, "NaN", "signal 6"),
    ("criterion", "MV_PLUGIN(", WRONG_GRADIENT, "gradient", "1234 as the derivative by outputs[0]"),
    ("criterion", 'self, "worth"', 'self, "wroth"', "bounds", "'wroth', which is not in its table"),
    ("criterion", "mv_get_real", "mv_get_int", "bounds", "'worth', which is no integer"),
    ("criterion", "{0}}", "{(char *)24, 1}, {0}}", "options", "does not end with {0}"),
    ("loop", '"every"', '"max_iterations"', "options", "is the core's"),
    ("model", "info->ranges = chip->ranges;", LOCAL_RANGES, "create", "a local variable"),
    ("criterion", '"0.01"', '"much"', "options", "its own defaults are refused"),
    ("criterion", '"0.01"', '"2", .min = 3, .max = 1', "options", "`.min` above `.max`"),
    ("criterion", '.help = "Relative gap",', "", "descriptor", "`.help` must be one line"),
    (
        "criterion",
        "MV_PLUGIN(",
        "__attribute__((constructor)) void f(void) { abort(); } MV_PLUGIN(",
        "ABI",
        "as it is loaded",
    ),
    ("model", "{-1, 1}", "{1, -1}", "create", "electrode 0 has the range [1, -1]"),
    ("model", "currents[i] =", "currents[first + i] =", "bounds", "signal 11"),
    ("model", "return total;", "return NAN;", "NaN", "every current"),
    ("model", "mv_random_normal(&random)", "rand() * 1e-9", "determinism", "in a new instance"),
    ("model", "first + i, volts", "i, volts", "independence", "evaluated alone"),
    ("model", "currents[i] = current(self, volts);", SHARED_SCRATCH, "threads", "other threads"),
    ("model", "MV_PLUGIN(", WRONG_PULL_BACK, "gradient", "finite differences give"),
    ("model", "MV_PLUGIN(", WRONG_JACOBIAN, "Jacobian", "finite differences give"),
    ("backend", "first * runner->readouts", "first", "bounds", "was never set"),
    ("backend", "batch, first, count", "batch, 0, count", "agreement", "from the backend"),
    ("backend", "MV_TRY(", "(void)(", "failure", "pass the status on"),
    ("optimizer", "range.low), range.high)", "-9), 9)", "bounds", "outside its range"),
    ("optimizer", "setup->seed", "rand()", "determinism", "two searches with one seed"),
    ("optimizer", "results->usable[genome] &&", "", "NaN", "read `usable`"),
    ("optimizer", "MV_STATE_FIELD(state, search->random.position);", "", "saved state", "position"),
    ("optimizer", "free(search);", "abort();", "create", "crashed in `destroy`"),
    ("hasher", "fnv_start ^ salt", "rand()", "determinism", "on a second call"),
    ("hasher", "fnv_start ^ salt", "row", "independence", "alone in the batch"),
    ("hasher", "mv_element_size(rows->element)", "8", "elements", "past the end of `data`"),
    (
        "loop",
        "< work->max_iterations",
        "<= work->max_iterations",
        "bounds",
        "beyond max_iterations",
    ),
    ("loop", "&& work->condition(work->state)", "", "condition", "the condition is false"),
    ("loop", "MV_TRY(work->observe", "(void)(work->observe", "observer", "after a call had failed"),
]


@pytest.mark.parametrize("kind, old, new, check, explanation", BROKEN)
def test_a_broken_plugin_is_caught(kind, old, new, check, explanation):
    done = matevo("plugin", "test", build(kind, edits=[(old, new)]), status=1)
    verdict, text = verdicts(done.stdout)[check]
    assert verdict == "FAIL" and explanation in text, done.stdout
    assert "does not conform" in done.stderr


def test_the_checks_go_on_after_a_crash():
    plugin = build("criterion", edits=[(SCORE, "if (spread == 0) abort();" + SCORE)])
    found = verdicts(matevo("plugin", "test", plugin, status=1).stdout)
    assert (found["NaN"][0], found["direction"][0]) == ("FAIL", "ok")


def test_a_hang_is_ended():
    hang = "extern int pause(void); __attribute__((constructor)) void f(void) { pause(); }"
    done = matevo("plugin", "test", compile_shared("mine", hang), "--timeout=0.2", status=1)
    assert "it hangs in" in done.stdout


@pytest.mark.parametrize(
    "kind, edits",
    [
        ("criterion", [("MV_HIGHER_IS", "MV_LOWER_IS")]),
        (
            "optimizer",
            [("results->scores", "-results->scores"), ("= results->scores", "= -results->scores")],
        ),
    ],
)
def test_a_reversed_direction_warns(kind, edits):
    done = matevo("plugin", "test", build(kind, edits=edits))
    assert verdicts(done.stdout)["direction"][0] == "warn"


def test_a_required_option_is_asked_for():
    done = matevo("plugin", "test", BUILD / "lib/matevo/model/mlp.so", status=2)
    assert "model.file is missing" in done.stderr and "--set model." in done.stderr


def test_set_cannot_swap_the_plugin_under_test():
    mse = BUILD / "lib/matevo/criterion/mse.so"
    done = matevo("plugin", "test", mse, "--set=criterion={scale: 2}", status=2)
    assert "in the place of the plugin to test" in done.stderr


def test_a_backend_runs_the_model_that_is_set():
    model = build("model", edits=[(SCORE_START, 'return mv_fail(error, MV_FAILED, "mine ran");')])
    cpu = BUILD / "lib/matevo/backend/cpu.so"
    assert "mine ran" in matevo("plugin", "test", cpu, f"--set=model={model}", status=1).stdout
