"""How plugins are found, and what is said of a file that cannot be one."""

import os
import shutil
from pathlib import Path

import pytest
from plugin_builder import KINDS, build, compile_shared, template
from runner import BUILD, SOURCE, config, matevo, run

XOR = dict(task={"kind": "boolean", "gate": "xor"})


def refusal(plugin, kind="criterion", **options):
    path = config(**XOR, **{kind: str(plugin)})
    message = matevo("check", path, status=2, **options).stderr
    assert message.count("\n") == 1 and "config.yaml:" in message
    return message


def with_path(*folders):
    return {**os.environ, "MATEVO_PLUGIN_PATH": ":".join(map(str, folders))}


def test_files_that_are_no_plugins():
    Path("text.so").write_text("not a library\n" * 20)
    Path("empty.so").touch()
    os.mkdir("folder.so")
    os.mkfifo("pipe.so")
    compile_shared("plain", "int answer = 42;")
    for name, cause in [
        ("text.so", "no shared object"),
        ("empty.so", "no shared object"),
        ("folder.so", "a folder"),
        ("pipe.so", "not a regular file"),
        ("plain.so", "does not export 'matevo_plugin'"),
        ("./plain.c", "build it first"),
    ]:
        message = refusal(name)
        assert f"{Path(name).resolve()}: not a matevo plugin" in message and cause in message
    assert "absent.so: No such file" in refusal("absent.so")


def test_the_wrong_kind():
    assert "it is of kind hasher, not criterion" in refusal(BUILD / "lib/matevo/hasher/binary.so")


@pytest.mark.parametrize(
    "old, new, cause",
    [
        (
            "MV_PLUGIN(",
            "MV_PLUGIN(.abi_version = 2,",
            "a newer plugin ABI (2), and this matevo has ABI 1",
        ),
        (".size = sizeof ops,", "", "set `.size = sizeof ops`"),
        ("sizeof ops", "sizeof &ops", "set `.size = sizeof ops`"),
        (".score = score", "", "lacks `score`"),
        (".direction = MV_HIGHER_IS_BETTER,", "", "lacks `direction`"),
        (".ops = &ops", "", "lacks a kind, a name or the ops"),
        ("MV_OPTION_REAL", "MV_OPTION_CHOICE", "its option 'worth'"),
        ("(void)error;", "void helper(void); helper();", "is missing: undefined symbol: helper"),
    ],
)
def test_a_faulty_descriptor(old, new, cause):
    assert cause in refusal(build("criterion", edits=[(old, new)]))


@pytest.mark.parametrize("name, advice", [("mine", ""), ("mpi", "install openmpi-bin"), ("opencl", "install ocl-icd")])
def test_a_missing_library_is_named(name, advice):
    library = compile_shared("libgone", "int answer = 42;")
    build("backend", name, flags=["-Wl,--no-as-needed", "-L.", "-lgone"])
    library.unlink()
    message = refusal(name, "backend", env=with_path(Path.cwd()))
    assert "a dependency of this plugin is missing: libgone.so" in message and advice in message


def test_names_are_sought_on_the_path_and_never_in_the_working_directory():
    plugin = build("criterion")
    assert "give the path ./mine.so" in refusal("mine")
    assert "unknown criterion 'mine'" in refusal("mine", env=with_path("", "nowhere", ""))
    os.mkdir("mine")
    plugin = plugin.rename("mine/mine.so")
    assert "give the path ./mine/mine.so" in refusal("mine")
    os.makedirs("my plugins é/criterion")
    environment = with_path("nowhere", "my plugins é")
    for place in ["mine.so", "criterion/mine.so"]:
        plugin = plugin.rename(Path("my plugins é", place))
        assert "worth" in matevo("check", config(**XOR, criterion="mine"), env=environment).stdout
        assert "did you mean 'mine'" in refusal("mien", env=environment)


def test_the_path_comes_before_the_shipped_plugins_of_that_kind_only():
    build("criterion", "gap")
    build("criterion", "random")
    path = config(**XOR, criterion="gap", optimizer="random")
    assert matevo("check", path, env=with_path(Path.cwd())).stdout.count("worth") == 1


def test_a_mistyped_option_warns_once():
    plugin = build("criterion", edits=[('self, "worth"', 'self, "wroth"')])
    done = matevo("run", config(**XOR, criterion=plugin, loop={"max_iterations": 2}), "--quiet")
    assert done.stderr.count("the criterion 'mine' reads the option 'wroth'") == 1


def test_a_create_that_stores_nothing_leaves_the_options_as_self():
    create = "int make(void *a, void *b, void *c) { return 0; } MV_PLUGIN(.create = (void *)make,"
    plugin = build("criterion", edits=[("MV_PLUGIN(", create + ".destroy = free,")])
    assert history("criterion", plugin, "with") == history("criterion", build("criterion"), "plain")


@pytest.mark.parametrize("kind", ["criterion", "optimizer"])
def test_a_failure_without_a_message_names_the_plugin(kind):
    plugin = build(kind, edits=[("(void)error;", "return 4;")])
    assert f"the {kind} 'mine'" in matevo("run", config(**XOR, **{kind: plugin}), status=1).stderr


def history(kind, plugin, out):
    run(out, **XOR, **{"loop": {"max_iterations": 3}, kind: {"plugin": plugin}})
    return Path(out, "history.csv").read_text()


def test_a_plugin_from_before_a_slot_was_added_still_runs():
    """Its sizes end early, and what lies past them must not be taken for slots."""
    older = [
        (".size = sizeof ops,", ".size = offsetof(mv_backend_ops, evaluate) + 8,"),
        (
            "MV_PLUGIN(",
            "MV_PLUGIN(.size = offsetof(mv_plugin, extensions), .extensions = (void *)8,",
        ),
    ]
    assert history("backend", build("backend", edits=older), "old") == history("backend", "cpu", "cpu")
    cut = [(".size = sizeof ops,", ".size = offsetof(mv_optimizer_ops, tell),")]
    assert "lacks `tell`" in refusal(build("optimizer", "cut", cut), "optimizer")


@pytest.mark.parametrize("kind", KINDS)
def test_a_plugin_with_more_slots_than_the_host_knows_conforms(kind):
    shutil.copytree(SOURCE / "include", "later")
    for header, struct in [("plugin.h", "mv_plugin"), (f"{kind}.h", f"mv_{kind}_ops")]:
        path = Path("later/matevo", header)
        text = path.read_text()
        assert f"}} {struct};" in text
        path.write_text(text.replace(f"}} {struct};", f"void *added[40]; }} {struct};"))
    filled = ".added = {(void *)8, (void *)8},"
    edits = [
        (".size = sizeof ops,", f".size = sizeof ops, {filled}"),
        ("MV_PLUGIN(", f"MV_PLUGIN({filled}"),
    ]
    matevo("plugin", "test", compile_shared("mine", template(kind, edits=edits), "-Ilater"))
