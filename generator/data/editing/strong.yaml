# Carries age and sex through, outside the mask. Tune it on your own data with `spinefairbench sweep`.
extends: paper
steps: 20
strength: 0.9
guidance: 1.5
mask_blend: 1.0
start: inversion
guide_from: source
keep_detail: true
