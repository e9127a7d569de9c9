"""peviz and its alternatives, side by side in one run: run.py [NAME …], with the names of the functions in PARTS."""

import compileall
import sys
import tempfile
from functools import partial
from pathlib import Path

import alternatives
import numpy as np
from measure import alternating, in_process, in_turns

import peviz
from peviz.schemes.similarity import Profile
from peviz.support import cache


def row(work: str, against: str, ours: float, theirs: float, unit: str = "ms") -> None:
    print(f"| {work} | {against} | {ours:,.1f} {unit} | {theirs:,.1f} {unit} | {theirs / ours:,.2f}× |", flush=True)


def afresh(work, *arguments, **options):
    """The work, without the results that peviz has kept from the round before."""
    return lambda: (cache.clear(), work(*arguments, **options))


def repaint(folder: Path) -> None:
    for length, dim, other in (
        (50, 128, "matplotlib"),
        (8192, 1024, "pyqtgraph"),
        (131_072, 128, "pyqtgraph"),
        (2**20, 512, "pyqtgraph"),
    ):
        ours, theirs = alternating(3, *(("repaint.py", name, length, dim) for name in ("peviz", other)))
        row(f"Repaint, {length:,} × {dim:,}", other, ours["ms"], theirs["ms"])
        row("A click, until the comparison is painted", "that repaint", ours["click_ms"], ours["ms"])
    largest = in_process("repaint.py", "peviz", 2**24, 4096)
    row("Repaint, 16,777,216 × 4,096", "peviz at 1,048,576 × 512", largest["ms"], ours["ms"])
    row("A click, until the comparison is painted", "that repaint", largest["click_ms"], largest["ms"])
    row("Memory at 16,777,216 × 4,096", "pyqtgraph at 1,048,576 × 512", largest["mb"], theirs["mb"], "MB")


def launch(folder: Path) -> None:
    ours, theirs = alternating(9, ("whole_command.py", "peviz_window"), ("whole_command.py", "pyqtgraph_window"))
    row("Launch to first picture", "a bare pyqtgraph window", ours["ms"], theirs["ms"])


def tables(folder: Path) -> None:
    for length, dim in ((9001, 1000), (120_000, 136), (50_000, 768), (131_072, 1024)):
        table, size = peviz.Sinusoidal(dim).table, f"{length:,} × {dim:,}"
        # Apart, because PyTorch's threads keep a core busy for a while after it has returned.
        for name, other in (("NumPy", alternatives.numpy_table), ("PyTorch", alternatives.torch_table)):
            times = in_turns(partial(table, length, np.float32), partial(other, length, dim), rounds=15)
            row(f"`table`, float32, {size}", name, *times)
        theirs = partial(alternatives.numpy_table, length, dim, dtype=np.float64)
        row(f"`table`, float64, {size}", "NumPy", *in_turns(partial(table, length), theirs, rounds=5))
    profile = Profile(peviz.Sinusoidal(512).rows(2**20), 0, "cosine")
    times = in_turns(lambda: list(profile.scan(0, 2**20)), partial(alternatives.numpy_similarity, 2**20, 512), rounds=1)
    row("Similarity at every offset, 1,048,576 × 512", "NumPy", *times)


def diff(folder: Path) -> None:
    cos, sin = alternatives.numpy_cache(131_072, 128, 5e5)
    model, check = peviz.Rope(128, 5e5), partial(alternatives.numpy_check, cos, sin, 5e5)
    assert check() and peviz.diff(model, (cos, sin)).same
    row(
        "`diff` of a correct 131,072 × 128 cache",
        "NumPy, `allclose`",
        *in_turns(afresh(peviz.diff, model, (cos, sin)), check),
    )


def text(folder: Path) -> None:
    state, path = peviz.load(length=8192, dim=512), folder / "table.csv"
    theirs = partial(np.savetxt, folder / "numpy.csv", state.table(), delimiter=",")
    row("Writing a 4-million-cell CSV", "`np.savetxt`", *in_turns(afresh(peviz.save, state, path), theirs, rounds=3))
    for name, source in (("its own", path), ("NumPy's", folder / "numpy.csv")):
        times = in_turns(afresh(peviz.load, source), partial(np.loadtxt, source, delimiter=","), rounds=3)
        row(f"Reading {name} CSV of that size", "`np.loadtxt`", *times)


def gguf(folder: Path) -> None:
    path = folder / "model.gguf"
    alternatives.write_gguf(path, 150_000)
    ours, theirs = alternating(3, ("whole_command.py", "peviz_report", path), ("whole_command.py", "gguf_open", path))
    row("`report` of a GGUF with 150,000 tokens, whole command", "opening it with gguf", ours["ms"], theirs["ms"])


def figure(folder: Path) -> None:
    commands = [("whole_command.py", f"{name}_figure", folder / f"{name}.png") for name in ("peviz", "matplotlib")]
    ours, theirs = alternating(5, *commands)
    row("Figure of 131,072 × 128, whole command", "NumPy and matplotlib", ours["ms"], theirs["ms"])
    row("The same, memory", "NumPy and matplotlib", ours["mb"], theirs["mb"], "MB")


def animation(folder: Path) -> None:
    commands = [("whole_command.py", f"{name}_animation", folder / f"{name}.gif") for name in ("peviz", "matplotlib")]
    ours, theirs = alternating(3, *commands)
    row("A 60-frame GIF at 1280 × 720, whole command", "`FuncAnimation` with Pillow", ours["ms"], theirs["ms"])
    row("The same, memory", "`FuncAnimation` with Pillow", ours["mb"], theirs["mb"], "MB")


def checkpoint(folder: Path) -> None:
    from huggingface_hub import snapshot_download

    model = snapshot_download("openai-community/gpt2", allow_patterns=["config.json", "model.safetensors"])
    commands = [("whole_command.py", f"{name}_window", model) for name in ("peviz", "transformers")]
    ours, theirs = alternating(3, *commands)
    row("First picture of a local GPT-2", "transformers and matplotlib", ours["ms"], theirs["ms"])


PARTS = {part.__name__: part for part in (repaint, launch, tables, diff, text, gguf, figure, animation, checkpoint)}

if __name__ == "__main__":
    # As pip does when it installs a package, and has done for the others.
    compileall.compile_dir(Path(peviz.__file__).parent, quiet=1)
    print("| Work | Against | peviz | Other | Ratio |\n|---|---|--:|--:|--:|")
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch))
