import copy

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from spinefairbench_dataset.errors import InputError
from spinefairbench_generator.lora import export_lora, merge_lora
from tests.support.diffusion import tiny_pipeline, with_authors_lora


@torch.no_grad()
def predict(unet):
    generator = torch.Generator().manual_seed(0)
    latents, prompts = (torch.randn(shape, generator=generator) for shape in [(1, 4, 8, 8), (1, 24, 16)])
    return unet(latents, 100, prompts).sample


@pytest.fixture
def base():
    return tiny_pipeline()


def test_the_authors_file_merges_at_scale_two(base, tmp_path):
    path = tmp_path / "lora.safetensors"
    adapted = with_authors_lora(base, path, spread=0.1)
    module = "down_blocks.0.attentions.0.transformer_blocks.0.attn2.to_k"
    down, up = (load_file(path)[f"base_model.model.{module}.lora_{m}.default.weight"] for m in "AB")
    before = base.unet.get_submodule(module).weight.clone()
    assert not torch.allclose(predict(base.unet), predict(adapted.unet), atol=1e-2)
    merge_lora(base.unet, path)
    torch.testing.assert_close(base.unet.get_submodule(module).weight, before + 2 * up @ down)
    torch.testing.assert_close(predict(base.unet), predict(adapted.unet))
    assert not any("lora" in name for name in base.unet.state_dict())


def test_stock_diffusers_and_we_load_the_export_at_scale_two(base, tmp_path):
    adapted, ours = with_authors_lora(base, tmp_path / "unused", spread=0.1), copy.deepcopy(base)
    export_lora(adapted.unet, tmp_path / "pytorch_lora_weights.safetensors")
    base.load_lora_weights(tmp_path)
    merge_lora(ours.unet, tmp_path / "pytorch_lora_weights.safetensors")
    layers = [module for module in base.unet.modules() if hasattr(module, "lora_A")]
    assert {scale for layer in layers for scale in layer.scaling.values()} == {2.0}
    torch.testing.assert_close(predict(base.unet), predict(adapted.unet))
    torch.testing.assert_close(predict(ours.unet), predict(adapted.unet))


def first(tensors):
    return next(iter(tensors))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda t, h: t.update({f"model.{key}": t.pop(key) for key in list(t)}), "matches no adapter"),
        (
            lambda t, h: t.update({"unet.conv_in.lora_A.weight": torch.ones(1)}),
            "conv_in.* matches no adapter",
        ),
        (lambda t, h: t.pop(first(t)), "lacks 1 of"),
        (lambda t, h: t.update({first(t): torch.ones(2, 2)}), r"is \[2, 2\], not"),
        (lambda t, h: t[first(t)].fill_(torch.nan), "not finite"),
        (lambda t, h: h.pop("lora_alpha"), "scale is unknown"),
    ],
)
def test_a_file_that_does_not_match_is_an_error(base, tmp_path, damage, message):
    with_authors_lora(base, tmp_path / "good")
    with safe_open(tmp_path / "good", "pt") as file:
        header, tensors = file.metadata(), load_file(tmp_path / "good")
    damage(tensors, header)
    save_file(tensors, tmp_path / "bad", header)
    with pytest.raises(InputError, match=message):
        merge_lora(base.unet, tmp_path / "bad")


def test_another_kind_of_file_is_an_error(base, tmp_path):
    (tmp_path / "lora").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(InputError, match="not a safetensors file"):
        merge_lora(base.unet, tmp_path / "lora")
