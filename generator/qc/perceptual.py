"""LPIPS on a trained AlexNet. With a random one, even a ruined image would pass the gate."""

import contextlib
import hashlib
import sys
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from spinefairbench_dataset.errors import InputError, require
from spinefairbench_dataset.files import check_readable

from .formulas import Grey

_CURE = "Give --lpips-weights torchvision's AlexNet file (alexnet-owt-7be5be79.pth), or pass --no-lpips"
_LEAST_FOR_BLUR = 0.4


class Lpips:
    """`weights` is a torchvision AlexNet state dict. Without it, torchvision downloads its own."""

    def __init__(self, weights: str | Path | None = None) -> None:
        self._torch = require("torch", "generator")
        lpips = require("lpips", "generator")
        state = self._read(Path(weights)) if weights else _download()
        # Every random weight is replaced below. Forking keeps the caller's random numbers as they were.
        with warnings.catch_warnings(), self._torch.random.fork_rng(devices=[]):
            warnings.simplefilter("ignore")  # lpips calls torchvision by a deprecated argument.
            self._model = lpips.LPIPS(net="alex", pnet_rand=True, pretrained=False, verbose=False)
        # PyTorch 2.16 reads this old format only in full. The file is part of lpips, as trusted as its code.
        linear = Path(lpips.__path__[0]) / "weights" / "v0.1" / "alex.pth"
        self._model.load_state_dict(self._torch.load(linear, "cpu", weights_only=False), strict=False)
        try:
            # lpips calls torchvision's `features.3.weight` `slice2.3.weight`.
            backbone = {
                name: state["features." + name.partition(".")[2]] for name in self._model.net.state_dict()
            }
            self._model.net.load_state_dict(backbone)
        except (KeyError, TypeError, IndexError, RuntimeError):
            raise InputError(f"{weights}: not the weights of an AlexNet. {_CURE}.") from None
        self.sha256 = hashlib.sha256(
            b"".join(t.float().numpy().tobytes() for t in backbone.values())
        ).hexdigest()
        self._device = "cuda" if self._torch.cuda.is_available() else "cpu"
        self._model.to(self._device)
        if not self._distance_to_blur() >= _LEAST_FOR_BLUR:
            raise InputError(f"{weights}: this AlexNet cannot see heavy blur, so it is untrained. {_CURE}.")

    def __call__(self, source: Grey, edits: Sequence[Grey]) -> list[float]:
        with self._torch.inference_mode():
            grey = self._torch.from_numpy(np.stack([source, *edits])).float().to(self._device)
            images = (2 * grey - 1)[:, None].expand(-1, 3, -1, -1)
            # The source goes through the network once, and is broadcast against its edits.
            return list(self._model(images[:1], images[1:]).flatten().tolist())

    def _read(self, path: Path) -> Mapping[str, Any]:
        check_readable(path)
        try:
            if path.suffix == ".safetensors":
                return dict(require("safetensors.torch", "generator").load_file(path))
            return dict(self._torch.load(path, map_location="cpu", weights_only=True))
        except Exception as error:  # A damaged archive or pickle can raise anything.
            raise InputError(f"{path}: not a PyTorch state dict ({type(error).__name__}). {_CURE}.") from None

    def _distance_to_blur(self) -> float:
        texture = 0.5 + 0.3 * ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(96, 96)), 1)
        return self(texture, [ndimage.gaussian_filter(texture, 4)])[0]


def _download() -> Mapping[str, Any]:
    models = require("torchvision.models", "generator")
    try:
        # torch announces the download on stdout, where it would spoil `--json`.
        with contextlib.redirect_stdout(sys.stderr):
            return dict(models.AlexNet_Weights.IMAGENET1K_V1.get_state_dict(progress=True, check_hash=True))
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"LPIPS needs AlexNet's weights, and their download failed ({error}). {_CURE}."
        ) from None
