"""A whole audit on synthetic phantoms: a real small model, then a fair and a shifted simulated reader."""

import argparse
import shlex
import shutil
import sys
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spinefairbench_metric.audit import Audit

from ..document.terminal import figure, printable
from ..records import decode
from ..views.verdict import edit_strength_note, headline

_NEXT = """\
Next, audit a model on your own radiographs:{activate}
  spinefairbench prepare --images DIR --out data
  spinefairbench run --dataset data --design stated --model hf/ORG/NAME --out run
  spinefairbench score run"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="demo", metavar="DIR", help="where to write (default: %(default)s)")
    parser.add_argument(
        "--controls-only", action="store_true", help="leave out the real model, its download and PyTorch"
    )


def _paragraph(text: str, indent: str = "  ") -> str:
    return textwrap.fill(printable(text), 100, initial_indent=indent, subsequent_indent=indent)


def _findings(title: str, score: Mapping[str, Any]) -> list[str]:
    change = score["table2_row"]["recommendation_change_rate"]
    floor = score["audit"]["noise_floor"]["recommendation"]
    noise = f"Advice changes in {figure(floor['observed'], '.0%')} of pairs, and in "
    noise += f"{figure(floor['floor'], '.0%')} when the same image is sent again. "
    return [
        f"\n{title}",
        _paragraph(headline(decode(score["audit"], Audit, title))),
        _paragraph(f"{noise if floor['n_sources'] else ''}The paper's change rate: {figure(change)}."),
    ]


def main(args: argparse.Namespace) -> None:
    from ..api.demo import CONTROLS, MODEL, PHANTOMS, demo
    from ..providers.sim.readers import READERS

    result = demo(args.out, controls_only=args.controls_only)
    strength = edit_strength_note(result.scores[CONTROLS[0]]["edit_strength"])
    lines = ["", _paragraph(f"The images are {PHANTOMS} synthetic phantoms, not patients. {strength}", "")]
    if MODEL in result.scores:
        score = result.scores[MODEL]
        lines += _findings(f"{MODEL}, a real model, on {score['audit']['n_sources']} of them", score)
        sample = textwrap.shorten(result.sample or "", 260, placeholder=" …")
        lines += ["  A model this small writes poor reports. Its first:", _paragraph(sample, "  | ")]
    for control in CONTROLS:
        about = READERS[control.removeprefix("sim/")].about
        lines += _findings(f"{control}, a simulated control ({about})", result.scores[control])
    # `make demo` runs in an environment that the user's shell has not entered.
    script = shlex.quote(str(Path(sys.prefix, "bin", "activate")))
    hint = _NEXT.format(activate="" if shutil.which("spinefairbench") else f"\n  source {script}")
    print("\n".join([*lines, "", hint, "", f"Open the report: {result.page.resolve().as_uri()}"]))
