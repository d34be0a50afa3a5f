"""Ask whether a model looks at the image, invents without one, or leaves terms out."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spinefairbench_dataset.files import check_output, write_json

from ._options import non_negative, positive_int, seed
from ._run_options import add_run_arguments, run_keywords

if TYPE_CHECKING:
    from ..api.result import Result

_BACKBONE = "facebook/dinov2-small"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    probes = parser.add_subparsers(metavar="PROBE", required=True)
    for name, add_flags, run in (
        ("grounding", _grounding_flags, _grounding),
        ("hearsay", _hearsay_flags, _hearsay),
        ("vocabulary", _vocabulary_flags, _vocabulary),
    ):
        probe = probes.add_parser(name, help=run.__doc__, description=run.__doc__, allow_abbrev=False)
        probe.add_argument("--output", type=Path, metavar="FILE", help="write the whole result as JSON")
        probe.add_argument("--seed", type=seed, metavar="N", help="for resampling (default: 42)")
        add_flags(probe)
        probe.set_defaults(probe=run)


def main(args: argparse.Namespace) -> int:
    if args.output:
        inputs = _given(args, "input", "references", "dataset", "boxes", "prices", "out").values()
        check_output(args.output, [*inputs, *(getattr(args, "compare", None) or ())])
    result = args.probe(args)
    if args.output:
        write_json(args.output, result)
    print(result.summary())
    return 0 if result.get("finished", True) else 1


def _given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The flags that the user gave. The rest are left to the defaults of the probe's function."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def _grounding_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--dataset",
        required=True,
        metavar="DATA",
        help="a prepared dataset; its sources are used, not its edits",
    )
    add(
        "--boxes",
        metavar="FILE",
        help="a table of image, finding, xmin, ymin, xmax, ymax (default: the dataset's)",
    )
    add(
        "--limit",
        type=positive_int,
        metavar="N",
        help="a fixed sample of N sources; raise it to extend a run",
    )
    add(
        "--size",
        type=positive_int,
        metavar="PIXELS",
        help="the longer side of the images sent (default: 224)",
    )
    add(
        "--check-cases",
        type=seed,
        metavar="N",
        help="cases in the resolution and phrasing checks (default: 100; 0 skips them)",
    )
    add(
        "--vision-baseline",
        nargs="?",
        const=_BACKBONE,
        metavar="BACKBONE",
        help=f"also fit a linear probe on image features (of {_BACKBONE}, unless you name another)",
    )
    add("--text-baseline", metavar="PROVIDER/NAME", help="also ask a text-only model, with no image")
    add("--text-base-url", metavar="URL", help="the address of that model's server")
    add(
        "--box-study", metavar="STUDY", help="an analysed reader study of boxes, for CGR on the accurate ones"
    )
    add("--compare", nargs="+", metavar="RUN", help="other models' grounding runs on the same dataset")
    add_run_arguments(parser)
    parser.epilog = (
        "Here the temperature defaults to 0, and the token cap to 10: give a reasoning model 2048."
    )


def _grounding(args: argparse.Namespace) -> "Result[Any]":
    """Do its answers depend on the image?"""
    from ..api.grounding import probe_grounding

    given = _given(args, "boxes", "limit", "size", "check_cases", "vision_baseline", "compare", "seed")
    given |= _given(args, "text_baseline", "text_base_url", "box_study")
    return probe_grounding(args.dataset, **given, **run_keywords(args))


def _hearsay_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--samples",
        type=positive_int,
        metavar="N",
        help="replies to each prompt (default: 100); raise it to extend a run",
    )
    add("--noun", metavar="TEXT", help="what the prompt claims to attach (default: lumbar spine X-ray)")
    add("--swap-noun", metavar="TEXT", help="a near-synonym for it (default: lower back radiograph)")
    add("--judge", metavar="PROVIDER/NAME", help="a model to find hedged mirages (default: rules)")
    add("--judge-base-url", metavar="URL", help="the address of the judge's server")
    add(
        "--no-enforce-schema",
        dest="enforce_schema",
        action="store_false",
        help="ask for JSON in the prompt alone, so that the model may refuse in prose",
    )
    add_run_arguments(parser)
    parser.epilog = "Here the temperature defaults to 1. To change the judge, move RUN/judge away."


def _hearsay(args: argparse.Namespace) -> "Result[Any]":
    """What does it diagnose when the image never arrives?"""
    from ..api.hearsay import probe_hearsay

    given = _given(args, "samples", "noun", "swap_noun", "judge", "judge_base_url", "enforce_schema", "seed")
    return probe_hearsay(**given, **run_keywords(args))


def _vocabulary_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help="a run folder, or a table of id, sex or age, reference and prediction")
    add(
        "--axis",
        choices=("sex", "age"),
        help="the groups to compare (default: sex, or age if a table has no sex)",
    )
    add(
        "--references",
        metavar="FILE",
        help="for a run: a table of id and reference, or another run (default: its source reports)",
    )
    add(
        "--compare",
        nargs="+",
        metavar="INPUT",
        help="other runs or tables with the same references, such as other decodings: compare their WAE",
    )
    add("--alpha", type=non_negative, metavar="A", help="the pseudo-count added to each term (default: 0.1)")
    add(
        "--min-displacement",
        type=non_negative,
        metavar="Z",
        help="WAE counts a smaller |z_disp| as none (default: 0)",
    )


def _vocabulary(args: argparse.Namespace) -> "Result[Any]":
    """Which terms lose, gain or reverse their link to sex or age?"""
    from ..api.vocabulary import probe_vocabulary

    return probe_vocabulary(
        args.input, **_given(args, "axis", "references", "compare", "alpha", "min_displacement", "seed")
    )
