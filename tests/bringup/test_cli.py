import json
import os
import signal
import subprocess
import sys

import pytest

from gaprl_bringup import cli
from gaprl_bringup.console import progress

PLUGIN = '''"""Do as told."""
import ctypes, os, time
from dataclasses import dataclass
import numpy as np
from gaprl_bringup.console import progress, report
from gaprl_core.errors import GaprlError, InputError

@dataclass
class Options:
    do: str = "pass"
    count: int = 1
    json: bool = False

def run(options):
    exec(options.do)
    report({"count": np.arange(options.count), "rate": np.nan}, options.json, "done")
'''


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Installs the command `gaprl bench toy`."""
    (tmp_path / "toy_command.py").write_text(PLUGIN)
    info = tmp_path / "toy-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: toy\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[gaprl.commands]\nbench.toy = toy_command\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)


def start(*arguments, python=()):
    command = [sys.executable, *python, "-m", "gaprl_bringup", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_help_lists_every_command_and_imports_none(plugin):
    process = start("--help", python=("-X", "importtime"))
    out, imports = process.communicate()
    assert process.returncode == 0
    assert "detect" in out and "bench toy" in out and "Do as told." in out
    assert not any(name in imports for name in ("toy_command", "numpy", "torch", "tyro"))


def test_a_command_has_its_own_help(plugin, capsys):
    assert cli.main(["bench", "toy", "--help"]) == 0
    assert "--count" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["tyo"], 2, "`bench tyo` is not a command; choose"),
        (["toy", "--cuont", "2"], 2, "--cuont"),
        (["toy", "--count", "two"], 2, "--count"),
        (["toy", "--count"], 2, "--count"),
        (["toy", "--do", "raise InputError('a\\nb')"], 2, "a b"),
        (["toy", "--do", "raise GaprlError('it died')"], 1, "it died"),
        (["toy", "--do", "open('no/such/out.gif', 'w')"], 2, "no/such/out.gif: No such file"),
        (["toy", "--do", "import absent_simulator"], 2, "absent_simulator; install the `sim`"),
    ],
)
def test_an_error_is_one_line(plugin, capsys, arguments, status, words):
    assert cli.main(["bench", *arguments]) == status
    out, err = capsys.readouterr()
    assert not out and err.count("\n") == 1 and words in err


def test_a_missing_simulator_is_named(monkeypatch, capsys):
    monkeypatch.setattr(cli, "entry_points", lambda group: [])
    assert cli.main(["demo"]) == 2
    assert "`sim` extra" in capsys.readouterr().err


def test_json_is_alone_on_standard_output(plugin):
    noise = "print('python'); ctypes.CDLL(None).puts(b'library'); os.system('echo child')"
    out, err = start("bench", "toy", "--json", "--count", "2", "--do", noise).communicate()
    assert json.loads(out) == {"count": [0, 1], "rate": None}
    assert sorted(err.split()) == ["child", "library", "python"]


def test_ctrl_c_ends_quietly(plugin):
    # A shell's background jobs inherit an ignored SIGINT.
    ready = "import signal; signal.signal(2, signal.default_int_handler); print(flush=True)"
    naps = "[time.sleep(0.1) for _ in range(600)]"  # A signal just before a sleep does not end it.
    process = start("bench", "toy", "--do", f"{ready}; {naps}")
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert process.communicate() == ("", "")
    assert process.returncode in (130, -signal.SIGINT)  # A shell shows both as 130.


def test_a_closed_pipe_ends_quietly(plugin):
    process = start("bench", "toy", "--json")
    process.stdout.close()
    assert (process.communicate()[1], process.returncode) == ("", 141)


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_passes_items_on_and_keeps_to_standard_error(capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert list(progress(range(3), "episodes")) == [0, 1, 2]
    out, err = capsys.readouterr()
    assert not out and "episodes" in err and "3/3" in err
