# For weights from `train --recipe atlas`. Tune the gains on your own data with `spinefairbench sweep`.
extends: paper
method: atlas
age_gain: 1.0
sex_gain: 1.0
hold_exposure: true
mask_blend: 1.0
