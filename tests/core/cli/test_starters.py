"""What `matevo plugin new` and `matevo init` write works as it is."""

import os
import subprocess
from pathlib import Path

import pytest
from plugin_builder import KINDS
from runner import BUILD, matevo, result, run

STRICT = "CFLAGS=-std=c11 -Wall -Wextra -Wconversion -Werror"


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_plugin_builds_conforms_and_runs(kind):
    matevo("plugin", "new", kind, "my-first")
    made = subprocess.run(["make", "-C", "my-first", STRICT, "test"], capture_output=True, text=True)
    assert made.returncode == 0 and " 0 failed, 0 warned" in made.stdout, made.stdout + made.stderr
    keys = {"loop": {"max_iterations": 30}, kind: {"plugin": "my-first/my-first.so"}}
    found = run("out", task={"kind": "boolean", "gate": "and"}, stop={"gap": 0.1}, **keys)
    assert found["stop_reason"] == "goal"


def test_a_criterion_is_short_and_builds_with_pkg_config():
    matevo("plugin", "new", "criterion", "mine", "--out", "a folder é")
    os.chdir("a folder é")
    assert len([line for line in Path("mine.c").read_text().splitlines() if line]) <= 27
    subprocess.run(
        [
            "bash",
            "-c",
            'eval "cc -shared -fPIC $(pkg-config --cflags matevo) mine.c -o mine.so -lm"',
        ],
        env={**os.environ, "PKG_CONFIG_PATH": str(BUILD / "lib/pkgconfig")},
        check=True,
    )
    criterion = {"plugin": "./mine.so", "worth": 100}
    best = run("out", task={"kind": "boolean", "gate": "or"}, criterion=criterion, stop={"gap": 1})["best"]
    assert best["fitness"] == pytest.approx(100 * best["gap"], abs=1)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["new", "criteria", "mine"], "did you mean 'criterion'"),
        (["new", "model", "../mine"], "cannot name a plugin"),
        (["new", "model", 'a"b'], "cannot name a plugin"),
        (["new", "model"], "matevo plugin new KIND NAME"),
        (["test", "absent.so"], "No such file"),
        (["test", "absent.so", "--timeout=0"], "seconds above 0"),
    ],
)
def test_bad_usage_writes_nothing(arguments, cause):
    assert cause in matevo("plugin", *arguments, status=2).stderr
    assert not os.listdir()


@pytest.mark.parametrize(
    "command, file",
    [
        (["plugin", "new", "loop", "mine"], "mine/mine.c"),
        (["plugin", "new", "loop", "mine"], "mine/Makefile"),
        (["init", "mine/mine.yaml"], "mine/mine.yaml"),
    ],
)
def test_no_file_is_replaced(command, file):
    os.mkdir("mine")
    Path(file).write_text("my work")
    assert "exists already" in matevo(*command, status=2).stderr
    assert [path.read_text() for path in Path("mine").iterdir()] == ["my work"]


def test_the_starter_config_reaches_its_goal():
    matevo("init")
    matevo("run", "experiment.yaml", "--out", "out")
    assert result("out")["stop_reason"] == "goal"
    schema = Path("experiment.yaml").read_text().splitlines()[0].split("$schema=")[1]
    assert Path(schema).read_text() == matevo("schema").stdout


def test_init_takes_a_folder():
    matevo("init", "--out", "first")
    matevo("init", "second/")
    assert Path("first/experiment.yaml").exists() and Path("second/experiment.yaml").exists()
