"""Estimators of age and sex to plug in, which need no model."""

from spinefairbench_dataset.phantoms import read_phantom


def phantom_reader(images):
    readings = [read_phantom(image) for image in images]
    return [r.age if r else None for r in readings], [r.sex == "female" if r else None for r in readings]


def blind(images):
    return [50] * len(images), [0.5] * len(images)
