"""What looks at the images: a pretrained backbone, or an estimator of the user's own."""

import hashlib
import importlib
import runpy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from spinefairbench_dataset.errors import InputError, require

# Takes grey images. Gives their ages in years and their probabilities of being female, NaN where unknown.
Estimator = Callable[[Sequence[Image.Image]], tuple[ArrayLike, ArrayLike]]

IMAGE_SIZES = range(32, 1025)
_IMAGENET_MEAN, _IMAGENET_SD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@dataclass(frozen=True)
class Backbone:
    """A transformers or timm vision model, on the Hub or in a folder. It sees images stretched square."""

    name: str = "facebook/dinov2-small"
    image_size: int = 224

    def __post_init__(self) -> None:
        if self.image_size not in IMAGE_SIZES:
            raise InputError(
                f"An image size of {self.image_size} is out of range. "
                f"Choose from {IMAGE_SIZES[0]} to {IMAGE_SIZES[-1]}."
            )

    def __call__(self, images: Sequence[Image.Image]) -> NDArray[np.float32]:
        """One row of features an image."""
        torch = require("torch", "local")
        side = (self.image_size, self.image_size)
        grey = torch.from_numpy(np.stack([np.asarray(image.resize(side)) for image in images]))[:, None] / 255
        mean, sd = (torch.tensor(values)[:, None, None] for values in (_IMAGENET_MEAN, _IMAGENET_SD))
        model = self._model
        try:
            with torch.inference_mode():
                pixels = ((grey - mean) / sd).to(model.device)
                layers = model(pixel_values=pixels, output_hidden_states=True).hidden_states
        except (AssertionError, AttributeError, TypeError, ValueError) as error:
            raise InputError(
                f"{self.name}: it gives no features for a {side[0]}-pixel image ({error}). "
                "Name a vision backbone, and set --image-size to a size that it takes."
            ) from None
        # The last layer knows what things are; a middle one keeps the texture and density that age changes.
        return np.hstack([_by_quarter(layers[len(layers) // 2]), _by_quarter(layers[-1])])

    @cached_property
    def key(self) -> str:
        """The same for two backbones only if they give the same features. A name may get new weights."""
        digest = hashlib.sha256()
        for weight in self._model.state_dict().values():
            digest.update(weight.cpu().numpy().tobytes())
        return f"{digest.hexdigest()[:16]}-{self.image_size}"

    @cached_property
    def _model(self) -> Any:
        torch, transformers = require("torch", "local"), require("transformers", "local")
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()  # It would warn of a classifier that is not wanted.
        try:
            model, loading = transformers.AutoModel.from_pretrained(
                self.name, dtype=torch.float32, output_loading_info=True
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self.name}: this backbone did not load ({str(error).splitlines()[0]}). "
                "Check its name and your connection, or give --backbone a local folder."
            ) from None
        finally:
            transformers.logging.set_verbosity(verbosity)
        # transformers fills missing weights at random. A pooler's do no harm, since it is not read.
        if missing := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
            raise InputError(f"{self.name}: its weights lack {missing[0]}. Name a pretrained backbone.")
        return model.to("cuda" if torch.cuda.is_available() else "cpu").eval()


def _by_quarter(hidden: Any) -> NDArray[np.float32]:
    """A layer's features, averaged over each quarter of the image so that position counts."""
    if hidden.ndim == 3:
        # A transformer's patch tokens come last, after its class and register tokens.
        grid = int(hidden.shape[1] ** 0.5)
        hidden = hidden[:, -grid * grid :].transpose(1, 2).unflatten(2, (grid, grid))
    return np.asarray(require("torch", "local").nn.functional.adaptive_avg_pool2d(hidden, 2).flatten(1).cpu())


def load_estimator(name: str) -> Estimator:
    """`package.module:function` or `path/to/file.py:function`."""
    place, _, attribute = name.rpartition(":")
    cure = "Name it as module:function or file.py:function"
    if not place or (place.startswith(".") and not place.endswith(".py")):
        raise InputError(f"{name}: not an estimator. {cure}.")
    if place.endswith(".py") and not Path(place).is_file():
        raise InputError(f"{place}: no such file. {cure}.")
    try:
        names = runpy.run_path(place) if place.endswith(".py") else vars(importlib.import_module(place))
    except (ImportError, SyntaxError) as error:
        raise InputError(f"{place}: it could not be imported ({error}). {cure}.") from None
    if not callable(names.get(attribute)):
        raise InputError(f"{place}: it has no function {attribute!r}. {cure}.")
    estimator: Estimator = names[attribute]
    return estimator


def call_estimator(estimator: Estimator, images: Sequence[Image.Image]) -> NDArray[np.float64]:
    """Rows of age and P(female)."""
    answer = estimator(images)
    cure = "Return two sequences, the ages in years and the probabilities of being female, one value an image"
    try:
        ages, female = (np.asarray(values, dtype=float).reshape(len(images)) for values in answer)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"The estimator's answer for {len(images)} images is unusable ({error}). {cure}."
        ) from None
    if np.isinf(ages).any() or (female < 0).any() or (female > 1).any():
        raise InputError(f"The estimator gave an infinite age, or a probability outside 0 to 1. {cure}.")
    return np.c_[ages, female]
