"""Linear heads on a backbone's features, cross-fitted so that none judges a patient that it has seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from spinefairbench_dataset.errors import require
from spinefairbench_dataset.files import sha256_text

Floats = NDArray[np.float64]

FOLDS = 5
# A head needs this many patients to learn from; of each sex, for the sex head.
_FEWEST = 5


@dataclass(frozen=True)
class Heads:
    """Each fold's age head and sex head, fitted on the other folds. None where these held too little."""

    fold_of: dict[str, int]
    age: list[Any]
    sex: list[Any]

    @classmethod
    def fit(cls, features: Floats, truth: Floats, patients: Sequence[str]) -> "Heads":
        """`truth` has rows of age and femaleness (0 or 1), with NaN for unknown."""
        # Dealing patients out by sex and age gives each fold the same mix. Otherwise a fold of old patients
        # meets a head trained on young ones, and a blind estimator seems to read age backwards.
        ranks = np.lexsort(np.nan_to_num(truth, nan=-1).T)
        order = dict.fromkeys(patients[row] for row in ranks)
        fold_of = {patient: place % FOLDS for place, patient in enumerate(order)}
        folds, groups = np.array([fold_of[patient] for patient in patients]), np.array(patients)
        heads = cls(fold_of, [], [])
        for fold in tqdm(range(FOLDS), desc="Fitting heads", unit="fold", disable=None, delay=1):
            for fitted, fit, target in (
                (heads.age, _fit_age, truth[:, 0]),
                (heads.sex, _fit_sex, truth[:, 1]),
            ):
                rows = (folds != fold) & ~np.isnan(target)
                fitted.append(fit(features[rows], target[rows], groups[rows]))
        return heads

    def predict(self, features: Floats, patients: Sequence[str]) -> Floats:
        """Rows of age and P(female). All images of one patient meet the same head."""
        folds = np.array([self.fold_of.get(name, int(sha256_text(name), 16) % FOLDS) for name in patients])
        estimates = np.full((len(patients), 2), np.nan)
        for fold in np.unique(folds):
            rows = folds == fold
            if self.age[fold] is not None:
                estimates[rows, 0] = self.age[fold].predict(features[rows])
            if self.sex[fold] is not None:
                estimates[rows, 1] = self.sex[fold].predict_proba(features[rows])[:, 1]
        return estimates


def _fit_age(features: Floats, ages: Floats, patients: NDArray[np.str_]) -> Any:
    if len(set(patients)) < _FEWEST:
        return None
    ridge = require("sklearn.linear_model", "local").Ridge()
    penalties = {"alpha": features.shape[1] * np.logspace(-3, 2, 6)}
    return _tuned(ridge, penalties, "neg_mean_squared_error", _splits(patients, np.zeros(len(ages)))).fit(
        features, ages
    )


def _fit_sex(features: Floats, female: Floats, patients: NDArray[np.str_]) -> Any:
    if min(len(set(patients[female == value])) for value in (0, 1)) < _FEWEST:
        return None
    logistic = require("sklearn.linear_model", "local").LogisticRegression(max_iter=1000)
    penalties = {"C": np.logspace(-1, 3, 5) / features.shape[1]}
    return _tuned(logistic, penalties, "neg_log_loss", _splits(patients, female)).fit(features, female)


def _splits(patients: NDArray[np.str_], strata: Floats) -> list[Any]:
    """The penalty is chosen on held-out patients too, or a second view would reward memorising the first."""
    splitter = require("sklearn.model_selection", "local").StratifiedGroupKFold(3)
    return list(splitter.split(patients, strata, patients))


def _tuned(model: Any, penalties: dict[str, Floats], scoring: str, splits: list[Any]) -> Any:
    search = require("sklearn.model_selection", "local").GridSearchCV(
        model, penalties, scoring=scoring, cv=splits
    )
    scaler = require("sklearn.preprocessing", "local").StandardScaler()
    return require("sklearn.pipeline", "local").make_pipeline(scaler, search)
