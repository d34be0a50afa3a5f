"""Random draws that depend on the seed and the step alone, so that a resumed run repeats an unbroken one."""

import numpy as np
import torch


def seeded(*key: int) -> torch.Generator:
    return torch.Generator().manual_seed(int(np.random.SeedSequence(key).generate_state(1)[0]))
