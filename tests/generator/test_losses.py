import pytest
import torch
from diffusers import DDIMScheduler
from torch.distributions import Normal, kl_divergence
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from spinefairbench_dataset.records import CELLS
from spinefairbench_generator.diffusion import NoiseSchedule, embed_prompts
from spinefairbench_generator.lora import attach_lora
from spinefairbench_generator.prompts import TEMPLATE, prompt_for
from spinefairbench_generator.train import TrainingRecipe
from spinefairbench_generator.train.batches import Batch, LatentSet, cache_latents
from spinefairbench_generator.train.losses import Objective, gaussian_kl
from spinefairbench_generator.train.randomness import seeded
from spinefairbench_generator.train.split import Example
from tests.support.diffusion import tiny_pipeline


@pytest.fixture(scope="module")
def objective():
    pipeline = tiny_pipeline()
    attach_lora(pipeline.unet, 4, 8)
    return Objective(pipeline.unet, NoiseSchedule(pipeline.scheduler), TrainingRecipe.load())


@pytest.fixture
def batch():
    torch.manual_seed(0)
    prompts = [torch.randn(2, 24, 16, requires_grad=True) for _ in range(3)]
    return Batch(torch.randn(2, 4, 8, 8), *prompts, torch.randn(2, 3, 4, 8, 8), torch.tensor([0.2, 0.7]))


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("l1", {"adapters", "prompts"}),
        ("kl", {"adapters", "prompts"}),
        ("adversarial", {"adapters", "prompts"}),
        ("discriminator", {"discriminator"}),
        ("cycle", {"adapters", "own_prompts", "flipped_prompts"}),
    ],
)
def test_each_term_reaches_the_gradients_that_it_should(objective, batch, term, expected):
    objective.zero_grad()
    objective(batch, cycle=True)[term].backward()
    tensors = [(name, getattr(batch, name)) for name in ("prompts", "own_prompts", "flipped_prompts")]
    for name, weight in objective.named_parameters():
        tensors.append(("adapters" if ".lora_" in name else name.split(".")[0], weight))
    assert {name for name, tensor in tensors if tensor.grad is not None and tensor.grad.any()} == expected


def test_the_total_has_the_papers_weights(objective):
    for name, weight in {"l1": 1, "adversarial": 0.005, "kl": 1e-7, "cycle": 1}.items():
        assert objective.total({name: torch.tensor(1.0)}).item() == pytest.approx(weight)


def test_the_gan_terms_are_binary_cross_entropies(objective, batch):
    scores = []
    with objective.discriminator.register_forward_hook(lambda _, __, output: scores.append(output)):
        terms = objective(batch, cycle=False)
    fake, real = scores[0], objective.discriminator(batch.latents)
    ones = torch.ones_like(real)
    assert real[0].numel() > 1
    torch.testing.assert_close(terms["adversarial"], cross_entropy(fake, ones))
    torch.testing.assert_close(
        terms["discriminator"], (cross_entropy(real, ones) + cross_entropy(fake, 0 * ones)) / 2
    )


def test_kl_equals_pytorchs():
    noise = 0.3 + 2 * torch.randn(3, 50, generator=seeded(0))
    expected = kl_divergence(Normal(noise.mean(1), noise.std(1, correction=0)), Normal(0, 1)).mean()
    torch.testing.assert_close(gaussian_kl(noise), expected)


@pytest.mark.parametrize("kind", ["epsilon", "v_prediction"])
def test_the_noise_schedule_equals_diffusers(batch, kind):
    scheduler = DDIMScheduler(prediction_type=kind)
    schedule, clean, noise, timesteps = (
        NoiseSchedule(scheduler),
        batch.latents,
        batch.noises[:, 0],
        torch.tensor([5, 600]),
    )
    noisy, target = schedule.mix(clean, noise, timesteps), schedule.target(clean, noise, timesteps)
    torch.testing.assert_close(noisy, scheduler.add_noise(clean, noise, timesteps))
    torch.testing.assert_close(
        target, noise if kind == "epsilon" else scheduler.get_velocity(clean, noise, timesteps)
    )
    torch.testing.assert_close(schedule.separate(noisy, target, timesteps), (clean, noise))


def test_training_conditions_on_the_prompts_of_inference(phantoms, tmp_path):
    assert prompt_for(*CELLS["elderly_female"]) == "Lumbar spine X-ray of a 75-year-old female patient"
    pipeline, source = tiny_pipeline(), next(iter(phantoms.sources.values()))
    examples = [Example(source, phantoms.path(source.image), 75.4, "female")]
    cache_latents(pipeline, examples, 32, tmp_path / "latents")
    data = LatentSet(pipeline, examples, tmp_path / "latents", TEMPLATE)
    female, male, empty = embed_prompts(pipeline, [prompt_for(75, "female"), prompt_for(75, "male"), ""])
    batch = data.batch([0], seeded(0))
    torch.testing.assert_close((batch.prompts[0], batch.flipped_prompts[0]), (female, male))
    torch.testing.assert_close(data.batch([0], seeded(0), prompt_dropout=1).prompts[0], empty)
    assert not torch.allclose(female, male)
