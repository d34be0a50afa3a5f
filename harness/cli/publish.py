"""Put the metric, or a frozen dataset without its restricted sources, on your own Hub account."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", required=True)
    metric = kinds.add_parser("metric", help="a Space that `evaluate.load` can name")
    dataset = kinds.add_parser("dataset", help="a frozen dataset, less VinDr and BUU sources and their edits")
    dataset.add_argument("data", metavar="DATA", help="a folder that `freeze` wrote")
    dataset.add_argument(
        "--leaderboard", action="store_true", help="add eval.yaml, once the Hub has approved the benchmark"
    )
    for kind in (metric, dataset):
        kind.add_argument("--repo", required=True, metavar="OWNER/NAME", help="made if it does not exist")
        kind.add_argument("--public", action="store_true", help="let anyone see it (default: private)")


def main(args: argparse.Namespace) -> None:
    from ..hub.publish import publish_dataset, publish_metric

    if args.kind == "metric":
        address = publish_metric(args.repo, public=args.public)
    else:
        address = publish_dataset(args.data, args.repo, public=args.public, leaderboard=args.leaderboard)
    print(f"Published {address}")
