"""For authors: `python -m helpers.model.moderation_fit` fits the scoring layer to training.csv. It needs scipy."""

import json

import numpy as np

from helpers.files import write_whole
from helpers.model.catalog import EMBEDDING
from helpers.model.moderation_scores import CATEGORIES, HARMLESS, WEIGHTS, features, labelled, probabilities

PENALTY = 0.03  # on the squared weights
CLASSES = (HARMLESS, *CATEGORIES)


def fit() -> np.ndarray:
    from scipy.optimize import minimize

    messages = labelled("training")
    rows, _ = features([message["text"] for message in messages])
    wanted = np.array([[message["category"] == name for name in CLASSES] for message in messages])

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, len(CLASSES))
        predicted = probabilities(rows, weights)
        loss = PENALTY / 2 * flat @ flat - np.log(predicted[wanted]).sum()
        return loss, (rows.T @ (predicted - wanted) + PENALTY * weights).ravel()

    start = np.zeros(rows.shape[1] * len(CLASSES))
    return minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x.reshape(-1, len(CLASSES))


if __name__ == "__main__":
    by_class = dict(zip(CLASSES, fit().T.round(4).tolist(), strict=True))
    write_whole(WEIGHTS, json.dumps({"version": 1, "embedding_model": EMBEDDING.name, "weights": by_class}) + "\n")
