"""Models and streams, against their definitions in NumPy."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from mixtures import Mixture, mixture, qpsk_mixture
from numpy.testing import assert_allclose, assert_array_equal

import libbss


@pytest.fixture(scope="module")
def model(mixed: Mixture) -> libbss.Model:
    return libbss.fit(mixed.x, "whiten(components=3) | jade")


def test_transform_inverse_and_remove(mixed: Mixture, model: libbss.Model) -> None:
    sources = (mixed.x - model.mean) @ model.unmixing.T
    mixed_again = sources @ model.mixing.T + model.mean
    cleaned = mixed.x - sources[:, [0, 2]] @ model.mixing[:, [0, 2]].T
    assert_allclose(model.transform(mixed.x), sources, atol=1e-12)
    assert_allclose(model.inverse_transform(sources), mixed_again, atol=1e-12)
    assert_allclose(model.remove(mixed.x, np.array([0, 2])), cleaned, atol=1e-12)
    assert_array_equal(model.remove(mixed.x, []), mixed.x)
    with pytest.raises(TypeError, match="mask"):
        model.remove(mixed.x, [True, False, False])


def test_out_is_written_or_refused(mixed: Mixture, model: libbss.Model) -> None:
    out = np.zeros((3, len(mixed.x)), np.float32).T
    assert model.transform(mixed.x, out=out) is out
    assert_allclose(out, model.transform(mixed.x), atol=1e-4)
    read_only = np.broadcast_to(out, out.shape)
    for wrong in read_only, out[1:], out.astype(">f8"), out.astype("i4"), out.astype("i8"):
        with pytest.raises(libbss.ArgumentError):
            model.transform(mixed.x, out=wrong)


def test_report(mixed: Mixture, model: libbss.Model) -> None:
    explained = (model.mixing**2).sum(axis=0) / mixed.x.var(axis=0).sum()
    assert (model.channels, model.components, model.rank, model.samples) == (4, 3, 4, 6000)
    assert [stage.name for stage in model.stages] == ["whiten", "cumulants", "jade"]
    assert model.converged
    assert_allclose(model.kurtosis, (model.transform(mixed.x) ** 4).mean(axis=0) - 3, atol=1e-4)
    assert_allclose(model.explained_variance, explained)
    assert np.all((model.interference > 0) & (model.interference <= 1))
    assert_array_equal(libbss.fit(mixed.x, model.pipeline).unmixing, model.unmixing)


def test_files_and_pickles_round_trip(model: libbss.Model, tmp_path: Path) -> None:
    names = ["Fp1", "µV", "<b>&", '"']
    named = model.with_names(names)
    named.save(tmp_path / "modèle.json")
    assert model.channel_names is None
    for copy in libbss.Model.load(tmp_path / "modèle.json"), pickle.loads(pickle.dumps(named)):
        assert_array_equal(copy.unmixing, model.unmixing)
        assert (copy.channel_names, copy.pipeline) == (names, model.pipeline)
    with pytest.raises(OSError, match="absent.json"):
        libbss.Model.load(tmp_path / "absent.json")
    with pytest.raises(libbss.FormatError):
        libbss.Model.from_json(model.to_json()[:-20])


def test_model_from_matrices() -> None:
    model = libbss.Model([[1, 2], [0, 1]], mean=[1, 1])
    assert_allclose(model.transform([[2, 3]]), [[5, 2]])
    assert_allclose(model.mixing, [[1, -2], [0, 1]], atol=1e-12)


@pytest.mark.parametrize("signals", [mixture(samples=30_000), qpsk_mixture()])
def test_a_stream_learns(signals: Mixture) -> None:
    stream = libbss.Stream(signals.x.shape[1], dtype=signals.x.dtype)
    for block in np.array_split(signals.x, 7):
        assert stream.push(block).shape == (len(block), stream.components)
    assert signals.worst_interference(stream.model().unmixing) < -12


def test_a_frozen_stream_applies_its_start(mixed: Mixture, model: libbss.Model) -> None:
    stream = libbss.Stream(model)
    stream.freeze()
    assert_allclose(stream.push(mixed.x**2), model.transform(mixed.x**2), atol=1e-8)
    with pytest.raises(libbss.DataError):
        stream.learn(mixed.x * np.nan)
    with pytest.raises(TypeError, match="model"):
        pickle.dumps(stream)
