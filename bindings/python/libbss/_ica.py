"""The scikit-learn estimator."""

import warnings
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, signals
from ._estimator import ConvergenceWarning, NotFittedError, Transformer
from ._fit import FitOptions, fit, fit_array
from ._keywords import check_keywords, descriptor
from ._model import Model
from ._stream import Stream


class ICA(Transformer):
    """Independent component analysis, in place of scikit-learn's FastICA.

    Parameters
    ----------
    n_components : int, optional
        How many principal components to separate. The default is the rank of the data.
    pipeline : str, optional
        A descriptor such as "jade | oforia". The default is "auto" for `fit`, and "aijo" for
        `partial_fit`. Complex samples are taken only when it is given.
    max_iter, tol : optional
        Passed to the stages that take them. By default each stage uses its own.
    whiten : "unit-variance", "arbitrary-variance" or False
        Sources always have unit variance. With False, `transform` subtracts no mean.
    w_init : array of (n_components, n_components), optional
        The unmixing matrix to start from, applied to the whitened data.
    fun : "logcosh", "exp" or "cube", optional
        Runs FastICA with this contrast instead of the default pipeline.
    algorithm, fun_args
        Only FastICA's defaults are taken.
    whiten_solver, random_state
        Have no effect: there is one solver, and no result depends on a seed.
    threads : int
        0, the default, uses every core.

    Attributes
    ----------
    components_, mixing_, mean_, whitening_, n_iter_, n_features_in_, feature_names_in_
        As in FastICA.
    model_ : Model
        The fitted model, with its report.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        pipeline: str | None = None,
        algorithm: str = "parallel",
        whiten: str | bool = "unit-variance",
        fun: str | None = None,
        fun_args: dict[str, float] | None = None,
        max_iter: int | None = None,
        tol: float | None = None,
        w_init: ArrayLike | None = None,
        whiten_solver: str = "svd",
        random_state: object = None,
        threads: int = 0,
    ) -> None:
        self.n_components = n_components
        self.pipeline = pipeline
        self.algorithm = algorithm
        self.whiten = whiten
        self.fun = fun
        self.fun_args = fun_args
        self.max_iter = max_iter
        self.tol = tol
        self.w_init = w_init
        self.whiten_solver = whiten_solver
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fits X, of (n_samples, n_features). Samples of weight 0 may hold anything."""
        check_keywords(self)
        x = self._samples(X, reset=True, min_samples=2)
        components = self._components_wanted(x)
        options: FitOptions = {"threads": self.threads}
        if self.w_init is not None:
            options["start"], components = self._start(x, sample_weight, components), None
        pipeline = self.pipeline or (f"fastica(fun={self.fun})" if self.fun else "auto")
        pipeline = descriptor(pipeline, components, self.max_iter, self.tol)
        self._publish(fit_array(x, pipeline, sample_weight, options, ConvergenceWarning))
        vars(self).pop("_stream", None)
        return self

    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learns from the next block of a stream, which continues from any earlier fit."""
        check_keywords(self)
        fitted = hasattr(self, "model_")
        x = self._samples(X, reset=not fitted)
        if not hasattr(self, "_stream"):
            if self.fun is not None or (self.w_init is not None and not fitted):
                raise ValueError("partial_fit takes no fun or w_init: leave them out")
            pipeline = self.pipeline or "aijo"
            if not fitted:
                pipeline = descriptor(pipeline, self._components_wanted(x), None, None)
            start = self.model_ if fitted else x.shape[1]
            self._stream = Stream(start, pipeline, dtype=x.dtype)
        self._stream.learn(x)
        self._publish(self._stream.model())
        return self

    def transform(self, X: ArrayLike, copy: bool = True) -> Array:
        """The sources, of (n_samples, n_components). X is never written, whatever `copy` is."""
        return self._current().transform(self._samples(X, reset=False), threads=self.threads)

    def fit_transform(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Array:
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def inverse_transform(self, X: ArrayLike, copy: bool = True) -> Array:
        """Mixes sources back into features."""
        return self._current().inverse_transform(X, threads=self.threads)

    def remove(self, X: ArrayLike, components: Iterable[int]) -> Array:
        """X without the given components. Unlike `inverse_transform`, it keeps all the rest."""
        model = self._current()
        return model.remove(self._samples(X, reset=False), components, threads=self.threads)

    def __getstate__(self) -> dict[str, Any]:
        # A stream's moments stay behind: a copy starts a new stream from the model.
        return {key: value for key, value in super().__getstate__().items() if key != "_stream"}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    @property
    def n_iter_(self) -> int:
        return max([1, *(stage.iterations for stage in self.model_.stages)])

    @property
    def whitening_(self) -> Array:
        if not hasattr(self, "mean_") or np.isnan(self.model_.correlation).any():
            raise AttributeError("whitening_ is set by fit, unless whiten is False")
        return _principal_whitening(self.model_)

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _samples(self, X: Any, reset: bool, min_samples: int = 1) -> Array:
        kind = X.dtype.kind if type(X) is np.ndarray else None
        if kind == "c" and self.pipeline is None:
            raise ValueError(
                "Complex data not supported by default, as in FastICA: write pipeline='auto'"
            )
        # scikit-learn's checks take longer than a small fit, and a plain array needs none.
        plain = (
            kind in ("f", "i", "u", "c")
            and X.ndim == 2
            and X.shape[0] >= min_samples
            and X.shape[1] > 0
            and (reset or X.shape[1] == self.n_features_in_)
            and not hasattr(self, "feature_names_in_")
        )
        if isinstance(X, np.ma.MaskedArray):
            X = signals(X, "X")
        x = signals(X if plain else self._check_input(X, reset, min_samples), "X")
        if reset:
            self.n_features_in_: int = x.shape[1]
        return x

    def _components_wanted(self, x: Array) -> int | None:
        if self.n_components is None:
            return None
        if not self.whiten:
            warnings.warn("Ignoring n_components with whiten=False.", stacklevel=3)
            return None
        if self.n_components > x.shape[1]:
            warnings.warn("n_components is too large: the rank will be used", stacklevel=3)
            return None
        return int(self.n_components)

    def _start(self, x: Array, weights: ArrayLike | None, components: int | None) -> Model:
        whitening = np.eye(x.shape[1])
        if self.whiten:
            whiten = descriptor("whiten", components, None, None)
            whitening = _principal_whitening(fit(x, whiten, weights=weights, threads=self.threads))
        w_init, size = np.asarray(self.w_init), len(whitening)
        if w_init.shape != (size, size):
            raise ValueError(f"w_init has invalid shape -- should be {(size, size)}")
        return Model(w_init @ whitening)

    def _publish(self, model: Model) -> None:
        self.model_: Model = model
        self.components_: Array = model.unmixing
        self.mixing_: Array = model.mixing
        vars(self).pop("mean_", None)
        if self.whiten:
            self.mean_: Array = model.mean

    def _current(self) -> Model:
        """A model of the attributes as they are now, since FastICA's users edit them."""
        if not hasattr(self, "model_"):
            raise NotFittedError("This ICA instance is not fitted yet. Call 'fit' first.")
        if self.model_.rank == 0:
            raise NotFittedError("partial_fit has seen too few samples for a first estimate")
        return Model(self.components_, mean=getattr(self, "mean_", None), mixing=self.mixing_)


def _principal_whitening(model: Model) -> Array:
    """The whitening onto the model's principal axes, with the signs and scale that FastICA has."""
    root = np.linalg.cholesky(model.correlation)
    axes, _, turn = np.linalg.svd(model.mixing @ root, full_matrices=False)
    scales = np.where(axes[:1].real < 0, -1, 1).T / np.sqrt(model.samples)
    result: Array = scales * turn @ np.linalg.solve(root, model.unmixing)
    return result
