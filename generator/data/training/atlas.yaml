# No diffusion model: the films' average, and how age and sex change its shape, tone and local contrast.
# It trains on a CPU, and heeds only the settings here and the seed.
extends: paper
tune: atlas
# At which an edit is drawn, before it is laid over the full-size film.
resolution: 256
validation_share: 0.03
test_share: 0.0
# Least squares gives the changes. They are then refined for this many steps, until they move the
# teacher's features as real age and sex do. The teacher must not be the judge of `edit-strength`.
atlas_steps: 400
teacher: timm/resnet18.a1_in1k
batch_size: 8
learning_rate: 0.04
warmup_steps: 10
sample_recipe: atlas
