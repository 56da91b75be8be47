"""What an estimator takes from scikit-learn, and the little that stands in where it is absent."""

import importlib.util
import inspect
from typing import TYPE_CHECKING, Any, Self

from . import _errors

HAVE_SKLEARN = importlib.util.find_spec("sklearn") is not None

if HAVE_SKLEARN and not TYPE_CHECKING:
    from sklearn import base, exceptions
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import validate_data

    class ConvergenceWarning(_errors.ConvergenceWarning, exceptions.ConvergenceWarning):
        """Matches the filters for either."""

    class Transformer(
        base.ClassNamePrefixFeaturesOutMixin, base.TransformerMixin, base.BaseEstimator
    ):
        def __sklearn_tags__(self) -> Any:
            tags = super().__sklearn_tags__()
            tags.transformer_tags.preserves_dtype = ["float64", "float32"]
            return tags

        def _check_input(self, X: Any, reset: bool, min_samples: int) -> Any:
            """Tracks the features' names, and refuses bad input in scikit-learn's words."""
            return validate_data(
                self, X, reset=reset, ensure_all_finite=False, ensure_min_samples=min_samples
            )

else:
    ConvergenceWarning = _errors.ConvergenceWarning

    class NotFittedError(ValueError, AttributeError):
        """The estimator was used before a fit."""

    class Transformer:
        def get_params(self, deep: bool = True) -> dict[str, Any]:
            return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

        def set_params(self, **params: Any) -> Self:
            if unknown := params.keys() - self.get_params().keys():
                raise ValueError(f"{type(self).__name__} has no parameter {min(unknown)!r}")
            vars(self).update(params)
            return self

        def __getstate__(self) -> dict[str, Any]:
            return vars(self)

        def _check_input(self, X: Any, reset: bool, min_samples: int) -> Any:
            return X


__all__ = ["ConvergenceWarning", "NotFittedError", "Transformer"]
