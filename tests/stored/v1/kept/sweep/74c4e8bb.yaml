steps: 10
strength: 0.15
guidance: 5.0
mask_blend: 0.7
seed: 42
start: noise
guide_from: empty
keep_detail: false
