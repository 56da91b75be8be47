"""Arrays, options and errors reach the library, and come back, as they should."""

import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from mixtures import Array, Mixture, mixture, qpsk_mixture
from numpy.testing import assert_allclose, assert_array_equal

import libbss


def unaligned(x: Array) -> Array:
    return np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)


def field_of_records(x: Array) -> Array:
    records = np.zeros(len(x), [("flag", "u1"), ("x", "f8", x.shape[1])])
    records["x"] = x
    return records["x"]


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
        lambda x: x.astype(">f8"),
        lambda x: x.tolist(),
        unaligned,
        field_of_records,
    ],
)
def test_layout_does_not_matter(mixed: Mixture, arrange: Callable[[Array], Array]) -> None:
    model = libbss.fit(arrange(mixed.x), "jade")
    assert_allclose(model.unmixing, libbss.fit(mixed.x, "jade").unmixing, atol=1e-9)
    assert_allclose(model.transform(arrange(mixed.x)), model.transform(mixed.x), atol=1e-9)


@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", "i2", "i4", "i8", "u1", "u2"])
def test_element_types(mixed: Mixture, dtype: str) -> None:
    x = (255 * (mixed.x - mixed.x.min()) / np.ptp(mixed.x)).astype(dtype)
    model = libbss.fit(x)
    assert mixed.worst_interference(model.unmixing) < -20
    assert model.transform(x).dtype == (np.float32 if dtype == "f4" else np.float64)


@pytest.mark.parametrize("dtype", [np.complex128, np.complex64])
def test_complex_samples(dtype: type) -> None:
    emitters = qpsk_mixture()
    x: Array = emitters.x.astype(dtype)
    model = libbss.fit(x)
    sources = model.transform(x)
    assert emitters.worst_interference(model.unmixing) < -25
    assert sources.dtype == dtype
    assert_allclose(sources, (x - model.mean) @ model.unmixing.T, atol=1e-4)


def test_arrays_are_not_copied() -> None:
    x = mixture(samples=100_000).x[::2]
    out = np.empty(x.shape)
    tracemalloc.start()
    libbss.fit(x, "jade").transform(x, out=out)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < x.nbytes / 20


def test_a_mask_leaves_samples_out(mixed: Mixture) -> None:
    keep = np.arange(len(mixed.x)) % 10 != 0
    model = libbss.fit(np.where(keep[:, None], mixed.x, np.nan), "jade", weights=keep)
    assert model.samples == keep.sum()
    assert_allclose(model.unmixing, libbss.fit(mixed.x[keep], "jade").unmixing, atol=1e-6)


def test_steps_reveal_the_rank(mixed: Mixture) -> None:
    rounded = np.round(np.column_stack([mixed.x, mixed.x.mean(axis=1)]), 2)
    model = libbss.fit(rounded, "jade", steps=[0.01] * 5)
    assert (model.channels, model.rank, model.components) == (5, 4, 4)
    assert model.notes


def test_a_start_is_continued(mixed: Mixture) -> None:
    two_sources = libbss.Model(np.linalg.inv(mixed.mixing)[:2])
    model = libbss.fit(mixed.x, "jade", start=two_sources)
    assert np.abs(model.unmixing @ mixed.mixing)[:, 2:].max() < 1e-9


def test_an_iteration_limit_warns_the_caller(mixed: Mixture) -> None:
    with pytest.warns(libbss.ConvergenceWarning, match="jade") as caught:
        model = libbss.fit(mixed.x, "jade(max_iter=1)")
    assert caught[0].filename == __file__
    assert not model.converged
    assert model.stages[-1][:3] == ("jade", 1, False)


def test_settings_last_for_one_call(mixed: Mixture) -> None:
    with pytest.raises(MemoryError):
        libbss.fit(mixed.x, "jade", memory=1, threads=1)
    assert_array_equal(libbss.fit(mixed.x).unmixing, libbss.fit(mixed.x, threads=1).unmixing)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: libbss.fit(x, "jaed"), libbss.PipelineError, "jade"),
        (lambda x: libbss.fit(x, "jade\0 | oforia"), ValueError, "null"),
        (lambda x: libbss.fit(x * np.nan), libbss.DataError, "NaN"),
        (lambda x: libbss.fit(x.T), ValueError, "transpos"),
        (lambda x: libbss.fit(x[:0]), libbss.DataError, "samples"),
        (lambda x: libbss.fit(x[:, 0]), libbss.ArgumentError, "samples, channels"),
        (lambda x: libbss.fit(x.astype(str)), TypeError, "numbers"),
        (lambda x: libbss.fit(np.ma.masked_greater(x, 3)), libbss.ArgumentError, "weight 0"),
        (lambda x: libbss.fit(x, weights=[1, 2]), libbss.ArgumentError, "weights"),
        (lambda x: libbss.fit(x, threads=-1), libbss.ArgumentError, "thread"),
        (lambda x: libbss.fit(x, start=np.eye(4)), TypeError, "Model"),
        (lambda x: libbss.fit(x, thread=1), TypeError, "thread"),
        (lambda x: libbss.check_pipeline("jade(tool=1)"), libbss.PipelineError, "tol"),
    ],
)
def test_errors(
    mixed: Mixture, call: Callable[[Array], object], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        call(mixed.x)


@pytest.mark.parametrize("unit", [0, 1j])
def test_diagonalize(unit: complex) -> None:
    rng = np.random.default_rng(3)
    basis, _ = np.linalg.qr(rng.normal(size=(5, 5)) + unit * rng.normal(size=(5, 5)))
    matrices = basis * rng.normal(size=(6, 1, 5)) @ basis.conj().T
    matrices[0] = 1
    v = libbss.diagonalize(matrices, weights=[0, 1, 1, 2, 1, 1])
    assert_allclose(np.abs(v @ basis).max(axis=1), 1, atol=1e-9)


def test_stages_are_listed() -> None:
    assert "tol" in [option["name"] for option in libbss.stages()["jade"]["options"]]


def test_a_broken_module_is_named(tmp_path: Path) -> None:
    (tmp_path / "broken.so").write_text("not a module")
    libbss.add_plugin_directory(tmp_path)
    with pytest.raises(libbss.Error, match="broken.so"):
        libbss.check_pipeline("absent")
