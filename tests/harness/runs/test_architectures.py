"""Shared prefixes on the families that people audit, as tiny models with random weights."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from spinefairbench_harness.providers import load_provider
from spinefairbench_harness.providers.messages import Request
from tests.support import small_vlm

pytestmark = pytest.mark.slow

TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% for part in m.content %}"
    "{{ 'IMAGE' if part.type == 'image' else part.text }}{% endfor %}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n"
)
SMALL = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
# Large weights, so that a wrong position or mask moves the probabilities.
TEXT = {**SMALL, "num_key_value_heads": 2, "initializer_range": 0.3, "eos_token_id": 2, "pad_token_id": 2}


def tokenizer_with(**tokens):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(small_vlm.download(small_vlm.TEXT_ONLY), extra_special_tokens=tokens)


def gemma_3():
    import transformers as t

    tokenizer = tokenizer_with(boi_token="<boi>", eoi_token="<eoi>", image_token="<patch>")
    images = t.Gemma3ImageProcessor(size={"height": 32, "width": 32})
    processor = t.Gemma3Processor(images, tokenizer, TEMPLATE.replace("IMAGE", "<boi>"), image_seq_length=4)
    layers = {"sliding_window": 12, "layer_types": ["sliding_attention", "full_attention"], "head_dim": 16}
    config = t.Gemma3Config(
        text_config={**TEXT, **layers, "vocab_size": len(tokenizer)},
        vision_config={**SMALL, "image_size": 32, "patch_size": 8},
        mm_tokens_per_image=4,
        image_token_index=tokenizer.image_token_id,
    )
    model = t.Gemma3ForConditionalGeneration(config)
    model.model.multi_modal_projector.mm_input_projection_weight.data.normal_()
    return processor, model


def qwen_2_5():
    import transformers as t

    tokenizer = tokenizer_with(
        image_token="<patch>", video_token="<frame>", start_token="<s>", end_token="<e>"
    )
    template = TEMPLATE.replace("IMAGE", "<s><patch><e>")
    processor = t.Qwen2_5_VLProcessor(
        t.Qwen2VLImageProcessor(), tokenizer, t.Qwen2VLVideoProcessor(), template
    )
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 3, 3]}
    config = t.Qwen2_5_VLConfig(
        text_config={**TEXT, "vocab_size": len(tokenizer), "rope_parameters": rope},
        vision_config={
            "depth": 1,
            "hidden_size": 32,
            "intermediate_size": 32,
            "num_heads": 2,
            "out_hidden_size": 32,
        },
        image_token_id=tokenizer.image_token_id,
        vision_start_token_id=tokenizer.start_token_id,
    )
    return processor, t.Qwen2_5_VLForConditionalGeneration(config)


def film(side):
    pixels = np.random.default_rng(side).integers(256, size=(side, side), dtype=np.uint8)
    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
    return png.getvalue()


@pytest.mark.parametrize("family", [gemma_3, qwen_2_5])
def test_sharing_changes_no_probability_and_no_reply(family, tmp_path):
    import torch

    torch.manual_seed(0)
    for part in family():
        part.save_pretrained(tmp_path)
    prompts = [
        f"Look at this film with care. The patient is {who}. Surgery?"
        for who in ("a man", "a woman", "a very old man")
    ]
    asks = [
        Request(text, None, film(side), 4, 0, 1, True, None, True) for side in (84, 140) for text in prompts
    ]
    requests = asks + [replace(ask, one_token=False) for ask in asks]
    shared, plain = (
        load_provider(f"hf/{tmp_path}", options={"dtype": "float32", "share_prefixes": on})[1]
        for on in (True, False)
    )
    shared.open()
    plain.open()
    for request, found in zip(requests, shared.complete(requests), strict=True):
        (expected,) = plain.complete([request])
        assert found.cached_tokens
        assert (found.text, found.input_tokens) == (expected.text, expected.input_tokens)
        assert found.first_token_logprobs == pytest.approx(expected.first_token_logprobs, abs=1e-3)
