"""Find a generator's weights, on disk or on the Hub, and hash them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import read_versioned, sha256_file, sha256_json

from .atlas.contents import ATLAS_FILE, AtlasContents
from .prompts import TEMPLATE

STABLE_DIFFUSION = "stable-diffusion-v1-5/stable-diffusion-v1-5"
RELEASED_REPOSITORY = "ahmedtaha100/spinefairbench-generator"
RELEASED_FILE = "spinefairbench_sd15_lora.safetensors"
RELEASED_SHA256 = "21bbfa4ee50ff389c3a49edc9fa39f4e1f7c691fad85c34cbcce595f62b8d56c"

# What `train` leaves in its folder.
TRAINING_RECORD = "training.json"
TRAINING_VERSION = "spinefairbench-training-v1"
LORA_FILE = "pytorch_lora_weights.safetensors"
MODEL_FOLDER = "model"

_COMPONENTS = ("scheduler", "text_encoder", "tokenizer", "unet", "vae")
# The repository also holds the same weights in other formats, some 40 GB of them.
_DOWNLOADS = ["model_index.json", "tokenizer/*"] + [
    f"{component}/{name}"
    for component in _COMPONENTS
    for name in ("*config.json", "model.safetensors", "diffusion_pytorch_model.safetensors")
]


@dataclass(frozen=True)
class Weights:
    """A model's folder and the LoRA to merge into it, or an atlas's file."""

    model: Path
    lora: Path | None = None
    # Where `train` recorded them: the hashes of the images that it trained on, and their width.
    trained_on: frozenset[str] = frozenset()
    resolution: int | None = None
    template: str = TEMPLATE
    atlas: AtlasContents | None = None

    def hashes(self) -> dict[str, str | None]:
        lora = sha256_file(self.lora) if self.lora else None
        return {"model_sha256": (sha256_file if self.atlas else hash_model)(self.model), "lora_sha256": lora}


def find_weights(weights: str | Path, base_model: str | Path | None = None) -> Weights:
    """`weights` is a folder that `train` wrote, a whole model's folder, a LoRA file or `released`."""
    path = Path(weights)
    if str(weights) == "released":
        lora = _released_lora()
        return Weights(find_model(base_model or STABLE_DIFFUSION), lora)
    if (path / TRAINING_RECORD).is_file():
        return _trained(path, read_versioned(path / TRAINING_RECORD, TRAINING_VERSION), base_model)
    if (path / "model_index.json").is_file():
        return Weights(_whole_model(path, base_model))
    lora = path / LORA_FILE if path.is_dir() else path
    if not lora.is_file():
        raise InputError(
            f"{weights}: no weights there. Name a folder that `train` wrote, a LoRA file, "
            "a diffusers model's folder, or `released` for the authors' LoRA."
        )
    return Weights(find_model(base_model or STABLE_DIFFUSION), lora)


def find_model(model: str | Path) -> Path:
    """The folder of a diffusers model, downloaded if `model` is a name on the Hub."""
    folder = Path(model)
    if not folder.exists():
        from huggingface_hub import snapshot_download

        try:
            folder = Path(snapshot_download(str(model), allow_patterns=_DOWNLOADS))
        except Exception as error:  # The Hub client's errors share no base class with its transport's.
            raise InputError(
                f"{model}: not a folder, and the Hub did not supply it ({type(error).__name__}). "
                "Check the name and your connection, or give --base-model a local copy."
            ) from error
    if missing := [name for name in ("model_index.json", *_COMPONENTS) if not (folder / name).exists()]:
        raise InputError(f"{model}: it lacks {', '.join(missing)}. Name a Stable Diffusion model's folder.")
    return folder


def hash_model(folder: Path) -> str:
    paths = [path for component in _COMPONENTS for path in (folder / component).iterdir() if path.is_file()]
    return sha256_json({path.relative_to(folder).as_posix(): sha256_file(path) for path in paths})


def _whole_model(folder: Path, base_model: str | Path | None) -> Path:
    if base_model:
        raise InputError(f"{folder}: this is a whole model, not a LoRA. Leave out --base-model.")
    return find_model(folder)


def _trained(folder: Path, record: dict[str, Any], base_model: str | Path | None) -> Weights:
    if not record.get("finished"):
        raise InputError(f"{folder}: its training has not finished. Run the same `train` command to resume.")
    seen = frozenset(record["split"]["train"].values())
    recipe = record["recipe"]
    facts = seen, recipe["resolution"], record["prompt_template"]
    if recipe["tune"] == "atlas":
        if base_model:
            raise InputError(f"{folder}: this is an atlas, not a LoRA. Leave out --base-model.")
        return Weights(folder / ATLAS_FILE, None, *facts, AtlasContents.read(folder / ATLAS_FILE))
    if recipe["tune"] == "unet":
        return Weights(_whole_model(folder / MODEL_FOLDER, base_model), None, *facts)
    base = base_model or record["base_model"] or folder / "base"
    return Weights(find_model(base), folder / LORA_FILE, *facts)


def _released_lora() -> Path:
    from huggingface_hub import hf_hub_download

    try:
        path = Path(hf_hub_download(RELEASED_REPOSITORY, RELEASED_FILE))
    except Exception as error:
        raise InputError(
            f"{RELEASED_REPOSITORY}: the Hub did not supply {RELEASED_FILE} ({type(error).__name__}). "
            "Download it yourself and give its path to --weights."
        ) from error
    if sha256_file(path) != RELEASED_SHA256:
        raise InputError(f"{path}: not the file that the authors released. To use it anyway, give its path.")
    return path
