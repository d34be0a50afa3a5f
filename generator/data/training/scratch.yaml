# A small model of Stable Diffusion's classes, from random weights. Sized for phantoms and a CPU.
extends: paper
tune: unet
resolution: 64
autoencoder_steps: 3000
validation_share: 0.03
test_share: 0.0
learning_rate: 1.5e-3
warmup_steps: 100
restart_steps: 0
adversarial_weight: 0.0
epochs: 30
min_epochs: 30
cycle_steps: 0
sample_recipe: strong
