"""The slowest of a seeded sample of figures, against the classic one: figures.py [SEED] [COUNT]."""

import io
import random
import re
import statistics
import sys
from functools import partial

import numpy as np
from measure import once_ms

import peviz
from peviz.export.pages import lay_out
from peviz.support import cache
from peviz.views import VIEWS


def sample(chance: random.Random) -> dict:
    def between(low: float, high: float) -> int:
        return round(low * (high / low) ** chance.random())

    scheme = chance.choice(["sinusoidal"] * 4 + ["rope"] * 3 + ["alibi", "t5", "sinusoidal-2d", "table"])
    options = {"scheme": scheme, "length": between(8, 2**24), "view": chance.choice(list(VIEWS))}
    if scheme == "sinusoidal":
        options |= {"dim": between(2, 4096), "spacing": chance.choice(["paper", "paper", "whisper", "doubled"])}
    elif scheme == "rope":
        options |= {
            "dim": 2 * between(2, 256),
            "scaling": chance.choice(["none", "linear", "dynamic", "yarn", "llama3"]),
        }
    elif scheme == "alibi":
        options["heads"] = between(1, 128)
    elif scheme == "sinusoidal-2d":
        options = {"scheme": scheme, "dim": 4 * between(2, 256), "view": options["view"]}
    elif scheme == "table":
        options = {"shape": (between(16, 8192), between(8, 1024)), "view": options["view"]}
    if options["view"] == "precision":
        options["precision"] = chance.choice(["float32", "float16", "bfloat16"])
    if options["view"] == "diff":
        options["reference"] = chance.choice(["classic", "llama-3.1-8b"])
    return options


def state_of(options: dict) -> object:
    options = dict(options)
    shape = options.pop("shape", None)
    return peviz.load(
        shape and np.random.default_rng(0).normal(size=shape).astype(np.float32).cumsum(axis=0), **options
    )


def figure_ms(options: dict) -> float | None:
    """None where the view has no meaning."""
    cache.clear()
    try:
        return once_ms(partial(peviz.save, state_of(options), io.BytesIO()))
    except peviz.InputError:
        return None


def coverage(options: dict) -> str:
    """The words in which the figure says that it has read a range or a sample."""
    text = " ".join(getattr(shape, "text", "") for shape in lay_out(state_of(options))[1].shapes)
    found = re.search(r"[Pp]ositions 0 to [\d,]*\d|all [\d,]+ values|[Ss]ampled", text)
    return found[0] if found else "no"


def main(seed: int = 16, count: int = 300) -> None:
    chance, timed, classics = random.Random(seed), [], []
    figure_ms({})
    while len(timed) < count:
        options = sample(chance)
        # The first of its kind also imports what it needs, so a slow one gets a second turn.
        if (time := figure_ms(options)) is not None:
            timed.append((min(time, figure_ms(options)) if classics and time > 2 * classics[-1] else time, options))
            classics += [figure_ms({})] if len(timed) % 10 == 1 else []
    classic = statistics.median(classics)
    timed.sort(key=lambda entry: -entry[0])
    print(f"The classic figure takes {classic:.0f} ms. The median is {timed[count // 2][0] / classic:.1f}× that.")
    print("\n| Times the classic figure | Says what it covers | Options |\n|--:|---|---|")
    for time, options in timed:
        if time > 4 * classic:
            shown = " ".join(f"{name}={value}" for name, value in options.items())
            print(f"| {time / classic:.1f} | {coverage(options)} | {shown} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
