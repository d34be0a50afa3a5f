"""Train the counterfactual generator: by default the paper's LoRA on Stable Diffusion 1.5.

For several GPUs, give the same flags to `accelerate launch -m spinefairbench_generator.train`.
"""

from spinefairbench_generator.train.command import add_arguments, main

__all__ = ["add_arguments", "main"]
