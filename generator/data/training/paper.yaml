# The paper's section 4.2, with the schedule from its authors' training record.
tune: lora
rank: 64
lora_alpha: 128
resolution: 512
seed: 42

# Shares of the patients. Test patients are never read.
validation_share: 0.1
test_share: 0.1

# Images in one update, over all processes and accumulation steps.
batch_size: 16
learning_rate: 1.0e-4
warmup_steps: 0
# Stage 1 restarts its cosine schedule after this many steps, then doubles the period. 0: one cosine.
restart_steps: 1000
max_grad_norm: 1.0
# Guidance needs the model to know the empty prompt.
prompt_dropout: 0.1

adversarial_weight: 0.005
kl_weight: 1.0e-7
cycle_weight: 1.0
# The cycle's two edits start from at most this share of the noise schedule.
cycle_strength: 0.15

# Stage 1 is validated after each epoch.
epochs: 100
min_epochs: 20
patience_epochs: 10

# Stage 2, which `cycle_steps: 0` leaves out.
cycle_steps: 2000
cycle_min_steps: 500
cycle_patience_steps: 200
cycle_validate_steps: 50

# Above 0, there is no base model: a small one is built, and its autoencoder trained for this many steps.
autoencoder_steps: 0
# The editing recipe of the sample grids.
sample_recipe: paper
# The wording that training and editing share. For other films: --set "prompt=Chest X-ray, {sex}, aged {age}"
# prompt: Lumbar spine X-ray of a {age}-year-old {sex} patient
