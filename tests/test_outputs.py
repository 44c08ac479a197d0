"""Outputs appear whole or not at all, and never replace an input."""

import json
import os
import resource
import shutil
import signal
import subprocess
from subprocess import PIPE

import polars as pl
import pytest

from rows import EXAMPLE


@pytest.fixture(scope="module")
def many_counts(hemalens):
    return hemalens("simulate", "beta", "--rows", 100_000).stdout.encode()


@pytest.fixture
def earlier(tmp_path):
    """A result that must survive, alone in its folder."""
    path = tmp_path / "out.csv"
    path.write_text("earlier")
    yield path
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "earlier"


def test_an_input_is_never_replaced(hemalens, tmp_path):
    counts = shutil.copy(EXAMPLE, tmp_path / "counts.csv")
    (tmp_path / "link.csv").symlink_to(counts)
    for name in ("counts.csv", "link.csv"):
        assert "is an input" in hemalens("screen", counts, "-o", tmp_path / name, ok=False).stderr
    assert counts.read_bytes() == EXAMPLE.read_bytes()


def test_an_unknown_extension_is_refused(hemalens, tmp_path):
    assert "--format" in hemalens("screen", EXAMPLE, "-o", tmp_path / "out.pdf", ok=False).stderr


@pytest.mark.parametrize(
    ("name", "read"),
    [("out.parquet", pl.read_parquet), ("out.arrow", pl.read_ipc), ("out.feather", pl.read_ipc)],
)
def test_rows_are_written_as_parquet_and_arrow(hemalens, tmp_path, name, read):
    hemalens("screen", EXAMPLE, "-o", tmp_path / name)
    assert read(tmp_path / name).to_dicts() == json.loads(
        hemalens("screen", EXAMPLE, "--format", "json").stdout
    )


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "arrow"])
def test_a_terminal_gets_no_binary_file(hemalens, kind):
    ends = os.openpty()
    command = [hemalens.path, "screen", EXAMPLE, "--format", kind]
    done = subprocess.run(command, stdout=ends[1], stderr=PIPE, text=True, check=False, timeout=60)
    for end in ends:
        os.close(end)
    assert done.returncode == 1 and f"--output NAME.{kind}" in done.stderr


def test_a_full_disk_leaves_the_earlier_output(hemalens, many_counts, earlier):
    def fill_at_one_megabyte():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    done = hemalens(
        "screen", "-", "-o", earlier, stdin=many_counts, ok=False, preexec_fn=fill_at_one_megabyte
    )
    assert "out.csv was not written" in done.stderr


def test_a_kill_leaves_the_earlier_output(hemalens, many_counts, earlier):
    with subprocess.Popen([hemalens.path, "screen", "-", "-o", earlier], stdin=PIPE) as running:
        # The pipe holds little, so most rows have been taken once this returns.
        running.stdin.write(many_counts)
        running.stdin.flush()
        running.kill()
    assert running.returncode == -signal.SIGKILL


@pytest.mark.parametrize("kind", ["csv", "json", "table", "hl7", "fhir"])
def test_a_closed_pipe_ends_quietly(hemalens, many_counts, tmp_path, kind):
    (tmp_path / "counts.csv").write_bytes(many_counts)
    command = [hemalens.path, "screen", tmp_path / "counts.csv", "--format", kind, "--quiet"]
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE) as running:
        running.stdout.read(100)
        running.stdout.close()
        assert (running.stderr.read(), running.wait()) == (b"", 0)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "powershell"])
def test_completions_know_the_options(hemalens, shell):
    assert "capacity" in hemalens("completions", shell).stdout
