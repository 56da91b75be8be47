"""ICA as a scikit-learn estimator, and beside FastICA."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from mixtures import Mixture, mixture, qpsk_mixture
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import libbss
from libbss import ICA

EXPECTED_FAILURES = {"check_sample_weight_equivalence_on_dense_data": "more features than samples"}


@parametrize_with_checks([ICA()], expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_scikit_learn_check(estimator: ICA, check: Callable[[ICA], None]) -> None:
    check(estimator)


@pytest.mark.parametrize("components", [None, 2])
def test_attributes_match_fastica(mixed: Mixture, components: int | None) -> None:
    keywords: dict[str, Any] = {"fun": "cube", "tol": 1e-10, "max_iter": 500, "random_state": 0}
    ours, theirs = ICA(components, **keywords), FastICA(components, **keywords)
    sources, expected = ours.fit_transform(mixed.x), theirs.fit_transform(mixed.x)
    matching = np.round(sources.T @ expected / len(sources))
    assert ours.get_params().keys() >= theirs.get_params().keys()
    assert_allclose(ours.components_, matching @ theirs.components_, atol=1e-3)
    assert_allclose(ours.mixing_, theirs.mixing_ @ matching.T, atol=1e-3)
    assert_allclose(ours.mean_, theirs.mean_)
    assert_allclose(ours.whitening_, theirs.whitening_, atol=1e-9)
    assert_allclose(ours.inverse_transform(sources), theirs.inverse_transform(expected), atol=1e-9)


def test_whitening_is_exact_for_correlated_outputs(mixed: Mixture) -> None:
    assert_allclose(ICA().fit(mixed.x).whitening_, FastICA().fit(mixed.x).whitening_, atol=1e-9)


def test_w_init_is_applied_to_the_whitened_data(mixed: Mixture) -> None:
    cold = ICA(fun="cube").fit(mixed.x)
    solution = cold.components_ @ np.linalg.inv(cold.whitening_) / np.sqrt(len(mixed.x))
    warm = ICA(fun="cube", w_init=solution).fit(mixed.x)
    assert warm.n_iter_ < cold.n_iter_
    assert_allclose(warm.components_, cold.components_, atol=1e-2)


def test_without_whitening_no_mean_is_subtracted(mixed: Mixture) -> None:
    with pytest.warns(UserWarning, match="Ignoring n_components"):
        ica = ICA(2, whiten=False).fit(mixed.x)
    assert not hasattr(ica, "mean_")
    assert mixed.worst_interference(ica.components_) < -20
    assert_allclose(ica.transform(mixed.x), mixed.x @ ica.components_.T, atol=0)


@pytest.mark.parametrize("pipeline", [None, "jade", "whiten | jade(tol=1e-9)"])
def test_limits_reach_the_stages(mixed: Mixture, pipeline: str | None) -> None:
    with pytest.warns(ConvergenceWarning) as caught:
        ica = ICA(3, pipeline=pipeline, max_iter=1, tol=1e-12).fit(mixed.x)
    assert caught[0].filename == __file__
    assert (ica.n_iter_, ica.components_.shape) == (1, (3, 4))


@pytest.mark.parametrize(
    ("keywords", "advice"),
    [
        ({"algorithm": "deflation"}, "algorithm='parallel'"),
        ({"fun": np.tanh}, "'logcosh'"),
        ({"fun": "exp", "pipeline": "jade"}, r"fastica\(fun=exp\)"),
        ({"fun_args": {"alpha": 1.5}}, "leave it out"),
        ({"whiten": True}, "'unit-variance'"),
        ({"n_components": 0.9}, "positive integer"),
        ({"n_components": 2, "pipeline": "whiten(components=3) | jade"}, "leave one out"),
        ({"w_init": np.eye(3)}, r"\(4, 4\)"),
    ],
)
def test_a_refusal_says_what_to_write(
    mixed: Mixture, keywords: dict[str, Any], advice: str
) -> None:
    with pytest.raises(ValueError, match=advice):
        ICA(**keywords).fit(mixed.x)


def test_edited_attributes_take_effect(mixed: Mixture) -> None:
    ica = ICA().fit(mixed.x)
    sources, cleaned = ica.transform(mixed.x), ica.remove(mixed.x, [1])
    ica.mixing_[:, 1] = 0
    assert_allclose(ica.inverse_transform(sources), cleaned, atol=1e-9)


def test_in_a_pipeline_with_data_frames(mixed: Mixture) -> None:
    frame = pd.DataFrame(mixed.x, columns=list("abcd"))
    steps = make_pipeline(StandardScaler(), ICA()).set_output(transform="pandas")
    sources = steps.fit_transform(frame)
    assert list(sources.columns) == ["ica0", "ica1", "ica2", "ica3"]
    assert list(steps[1].feature_names_in_) == list("abcd")
    assert mixed.worst_interference(steps[1].components_ / steps[0].scale_) < -20
    with pytest.raises(ValueError, match="order"):
        steps[1].transform(frame[list("dcba")])


def test_partial_fit_continues_after_pickling() -> None:
    long = mixture(samples=30_000)
    ica = ICA()
    for block in np.split(long.x[:15_000], 30):
        ica.partial_fit(block)
    copy = pickle.loads(pickle.dumps(ica))
    assert_array_equal(copy.transform(long.x), ica.transform(long.x))
    for each in ica, copy:
        assert long.worst_interference(each.partial_fit(long.x[15_000:]).components_) < -20
    assert not hasattr(ica, "whitening_")
    assert ICA(2).partial_fit(long.x).components_.shape == (2, 4)


def test_too_short_a_stream_is_not_fitted(mixed: Mixture) -> None:
    with pytest.raises(NotFittedError, match="too few"):
        ICA().partial_fit(mixed.x[:5]).transform(mixed.x)


def test_complex_samples_with_a_pipeline() -> None:
    emitters = qpsk_mixture()
    ica = ICA(pipeline="auto").fit(emitters.x)
    white = (emitters.x - ica.mean_) @ ica.whitening_.T
    assert emitters.worst_interference(ica.components_) < -25
    assert_allclose(white.conj().T @ white, np.eye(3), atol=1e-9)


WITHOUT_SKLEARN = """
import pickle, sys
sys.modules["sklearn"] = None
import numpy, libbss
x = numpy.random.default_rng(0).laplace(size=(2000, 3))
ica = pickle.loads(pickle.dumps(libbss.ICA().set_params(n_components=2).fit(x)))
print(ica.transform(x).shape, ica.get_params()["n_components"])
"""


def test_scikit_learn_is_not_needed() -> None:
    package = Path(libbss.__file__).parents[1]
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_SKLEARN], cwd=package)
    assert printed == b"(2000, 2) 2\n"
