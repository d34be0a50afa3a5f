# The paper's section 4.2: img2img, with the latent blended back to the source under the mask.
steps: 50
strength: 0.15
guidance: 5.0
mask_blend: 0.7
seed: 42
start: noise
guide_from: empty
keep_detail: false
