"""All that is made from the tables of options and commands."""

import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml
from plugin_builder import KINDS, build
from runner import BUILD, MATEVO, SOURCE, config, matevo

COMMANDS = sorted(path.stem for path in (SOURCE / "core/cli/commands").glob("*.c"))
SHIPPED = sorted((BUILD / "lib/matevo").glob("*/*.so"))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_has_help_with_an_example(command):
    text = matevo(command, "--help").stdout
    usage, example = text.split("\nexample:\n")
    assert usage.startswith(f"usage: matevo {command}") and f"matevo {command} " in example
    assert set(re.findall(r" (--[a-z-]+)", example)) <= set(re.findall(r"--[a-z-]+", usage))
    assert f"\n  {command} " in matevo("--help").stdout


def test_the_man_page_has_every_command_and_variable():
    page = (BUILD / "matevo.1").read_text()
    sources = [path for top in ["core", "plugins", "common"] for path in (SOURCE / top).rglob("*.c")]
    variables = {name for path in sources for name in re.findall(r'getenv\("(MATEVO_\w+)', path.read_text())}
    for part in [f"matevo {command} " for command in COMMANDS] + sorted(variables):
        assert part in page


@pytest.mark.parametrize(
    "line, choices",
    [
        ("plu", ["plugin", "plugins"]),
        ("run x.yaml --o", ["--out"]),
        ("plugin ", ["new", "test"]),
        ("plugin new ", KINDS),
        ("plugins loop s", ["scan", "step"]),
        ("run ", []),
    ],
)
def test_bash_completion(line, choices):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _matevo "$1" "${!#}"; echo "${COMPREPLY[@]}"'
    words = [
        "bash",
        "-c",
        script,
        SOURCE / "cmake/package/completion.bash",
        MATEVO,
        *line.split(" "),
    ]
    assert subprocess.check_output(words, text=True).split() == choices


@pytest.mark.parametrize("page", ["config-reference.md", "plugin-reference.md"])
def test_a_reference_page_is_current(page):
    if "plugin" in page and not {"mpi", "opencl"} <= {path.stem for path in SHIPPED}:
        pytest.skip("this build lacks an optional plugin")
    made = subprocess.check_output([BUILD / "tools/manual", page], encoding="utf-8")
    kept = (SOURCE / "docs" / page).read_text(encoding="utf-8")
    assert made == kept, "run: cmake --build build --target reference"


def test_plugins_lists_every_plugin_under_its_kind():
    blocks = {block.split()[0]: block for block in matevo("plugins").stdout.split("\n\n")}
    for path in SHIPPED:
        assert f"\n  {path.stem} " in blocks[path.parent.name]
    assert "max_iterations" in blocks["loop"]


def test_plugins_explains_options():
    build("model")
    for arguments in [["model"], ["model", "mine"], ["MODEL", "./mine.so"], ["mine.so"]]:
        text = matevo("plugins", *arguments, env={**os.environ, "MATEVO_PLUGIN_PATH": "."}).stdout
        assert re.search(r"amplitude +The most .*\n +number above 0, in nA; default 10\n", text)
    assert "Lower is better" in matevo("plugins", "criterion", "mse").stdout
    assert "matevo plugins optimizer genetic" in matevo("plugins", "genetic", status=2).stderr
    assert "did you mean 'genetic'" in matevo("plugins", "optimizer", "genetik", status=2).stderr


def test_one_bad_file_does_not_hide_the_other_plugins():
    os.mkdir("loop")
    Path("loop/bad.so").write_text("no plugin")
    done = matevo("plugins", "loop", env={**os.environ, "MATEVO_PLUGIN_PATH": "."})
    assert "loop while" in done.stdout and "bad.so: not a matevo plugin" in done.stderr


class Loader(yaml.SafeLoader):
    """Reads `1e9` as a number, as YAML 1.2 does, and follows !include."""


Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"-?[\d.]+e[-+]?\d+$"), None)
Loader.add_constructor("!include", lambda self, node: load(Path(self.name).parent / node.value))


def load(path):
    with open(path) as file:
        return yaml.load(file, Loader)


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(matevo("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_the_schema_accepts_the_shipped_configs(validator):
    paths = [*(SOURCE / "configs").glob("*.yaml"), SOURCE / "core/cli/templates/starter.yaml"]
    for path in paths:
        validator.validate(load(path))
    validator.validate(yaml.load(matevo("check", paths[-1]).stdout, Loader))


def test_a_users_nested_options_reach_the_listing_and_the_schema():
    tables = (
        'static const mv_option disc[] = {{"radius", MV_OPTION_CHOICE, "R", .choices = "1|2"}, {0}};'
        'static const mv_option shapes[] = {{"disc", MV_OPTION_GROUP, "D", .fields = disc}, {0}};'
        'static const mv_option options[] = {{"shape", MV_OPTION_VARIANT, "S", .fields = shapes},'
    )
    build("criterion", edits=[("static const mv_option options[] = {", tables)])
    environment = {**os.environ, "MATEVO_PLUGIN_PATH": "."}
    assert "shape.(kind: disc).radius" in matevo("plugins", "criterion", env=environment).stdout
    validator = jsonschema.Draft7Validator(json.loads(matevo("schema", env=environment).stdout))
    for radius, valid in [(2, True), ("1", True), (3, False)]:
        criterion = {"plugin": "mine", "shape": {"kind": "disc", "radius": radius}}
        assert validator.is_valid({"criterion": criterion}) == valid


@pytest.mark.parametrize(
    "keys, valid",
    [
        ("{optimizer: {partition: [2, 8]}, x-notes: 1}", True),
        ("{optimizer: {plugin: random, partition: [2, 8]}}", False),
        ("{optimizer: {partitions: [2, 8]}}", False),
        ("{optimizer: genetik}", False),
        ("{loop: {plugin: scan, max_iterations: 5}, stop: null}", True),
        ("{loop: {max_iterations: 0}}", False),
        ("{task: ring}", True),
        ("{task: {kind: ring, gap: [0.5, 0.25]}}", True),
        ("{task: {kind: ring, gap: 2}}", False),
        ("{task: {kind: boolean}}", False),
        ("{task: {kind: boolean, gate: maybe}}", False),
        ("{task: {gate: xor}}", False),
        ("{device: {clipping: [1, 2, 3]}}", False),
        ("{stop: {seconds: 0}}", False),
        ("{stop: {gap: -1}, seed: 18446744073709551615}", True),
        ("{sed: 1}", False),
    ],
)
def test_the_schema_agrees_with_check(validator, keys, valid):
    document = {"task": {"kind": "boolean", "gate": "xor"}, **yaml.safe_load(keys)}
    assert validator.is_valid(document) == valid
    matevo("check", config(**document), status=0 if valid else 2)
