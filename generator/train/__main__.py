"""Train the counterfactual generator, on as many devices as `accelerate launch` provides."""

import argparse
import logging
import sys

from spinefairbench_dataset.errors import InputError

from .command import add_arguments, main

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        "spinefairbench_generator.train", description=__doc__, allow_abbrev=False
    )
    add_arguments(parser)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("spinefairbench_generator").setLevel(logging.INFO)
    try:
        main(parser.parse_args())
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
