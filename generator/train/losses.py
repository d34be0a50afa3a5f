"""The paper's losses, all on latents."""

from collections.abc import Mapping

import torch
from diffusers import UNet2DConditionModel
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.functional import l1_loss, softplus

from ..diffusion import NoiseSchedule
from .batches import Batch
from .recipe import TrainingRecipe


def patch_discriminator(channels: int, width: int = 64) -> nn.Module:
    """A PatchGAN. Group norm keeps an image's score independent of the rest of its batch."""
    return nn.Sequential(
        nn.Conv2d(channels, width, 4, stride=2, padding=1),
        nn.LeakyReLU(0.2),
        nn.Conv2d(width, 2 * width, 4, stride=2, padding=1),
        nn.GroupNorm(8, 2 * width),
        nn.LeakyReLU(0.2),
        nn.Conv2d(2 * width, 1, 3, padding=1),
    )


def gaussian_kl(noise: Tensor) -> Tensor:
    """KL(N(mean, variance) || N(0, 1)), from the moments of each image's noise."""
    variance, mean = torch.var_mean(noise.flatten(1), dim=1, correction=0)
    return 0.5 * (mean**2 + variance - 1 - variance.clamp(min=1e-8).log()).mean()


class Objective(nn.Module):
    """The U-Net and its discriminator. No term reaches both, so one backward pass trains the two."""

    def __init__(self, unet: UNet2DConditionModel, schedule: NoiseSchedule, recipe: TrainingRecipe) -> None:
        super().__init__()
        self.unet, self.schedule, self.recipe = unet, schedule, recipe
        self.discriminator = (
            patch_discriminator(unet.config.in_channels) if recipe.adversarial_weight else None
        )

    def forward(self, batch: Batch, cycle: bool) -> dict[str, Tensor]:
        """Each term, unweighted."""
        noise = batch.noises[:, 0]
        timesteps = self._timesteps(batch.times)
        noisy = self.schedule.mix(batch.latents, noise, timesteps)
        prediction = self.unet(noisy, timesteps, batch.prompts).sample.float()
        denoised, predicted_noise = self.schedule.separate(noisy, prediction, timesteps)
        terms = {
            "l1": l1_loss(prediction, self.schedule.target(batch.latents, noise, timesteps)),
            "kl": gaussian_kl(predicted_noise),
        }
        if self.discriminator is not None:
            # Binary cross-entropy on logits: softplus(-x) against "real", softplus(x) against "fake".
            fixed = {name: weight.detach() for name, weight in self.discriminator.named_parameters()}
            terms["adversarial"] = softplus(
                -functional_call(self.discriminator, fixed, denoised).float()
            ).mean()
            real, fake = self.discriminator(torch.cat([batch.latents, denoised.detach()])).float().chunk(2)
            terms["discriminator"] = (softplus(-real).mean() + softplus(fake).mean()) / 2
        if cycle:
            timesteps = self._timesteps(batch.times * self.recipe.cycle_strength)
            flipped = self._edit(batch.latents, batch.noises[:, 1], timesteps, batch.flipped_prompts)
            returned = self._edit(flipped, batch.noises[:, 2], timesteps, batch.own_prompts)
            terms["cycle"] = l1_loss(returned, batch.latents)
        return terms

    def total(self, terms: Mapping[str, Tensor]) -> Tensor:
        weights = {
            "l1": 1.0,
            "kl": self.recipe.kl_weight,
            "adversarial": self.recipe.adversarial_weight,
            "cycle": self.recipe.cycle_weight,
            "discriminator": 1.0,
        }
        return torch.stack([weights[name] * term for name, term in terms.items()]).sum()

    def _timesteps(self, times: Tensor) -> Tensor:
        return (times * self.schedule.length).long().clamp(max=self.schedule.length - 1)

    def _edit(self, latents: Tensor, noise: Tensor, timesteps: Tensor, prompts: Tensor) -> Tensor:
        """An edit in one step: add noise, then take the U-Net's estimate of the clean latent."""
        noisy = self.schedule.mix(latents, noise, timesteps)
        return self.schedule.separate(noisy, self.unet(noisy, timesteps, prompts).sample.float(), timesteps)[
            0
        ]
