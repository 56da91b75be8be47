"""Complex JADE as one would write it in NumPy: the other peers take real samples only."""

import itertools

import numpy as np

from bench.workloads import Array


def _cumulant_matrices(z: Array) -> Array:
    """The n² slices of the cumulant tensor of white signals."""
    n, samples = z.shape
    moments = np.zeros((n * n, n * n), complex)
    for block in np.array_split(z, -(-samples // 4096), axis=1):
        products = (block[:, None] * block.conj()).reshape(n * n, -1)
        moments += products @ products.conj().T
    eye = np.eye(n)
    pseudo = z @ z.T / samples
    cumulants = (
        moments.reshape(n, n, n, n) / samples
        - np.einsum("ij,kl->ijkl", eye, eye)
        - np.einsum("ik,jl->ijkl", eye, eye)
        - np.einsum("il,jk->ijkl", pseudo, pseudo.conj())
    )
    return np.asarray(cumulants.reshape(n, n, n * n))


def _jacobi(m: Array, threshold: float) -> Array:
    """The unitary matrix that diagonalises every m[:, :, k], by Givens rotations."""
    n = len(m)
    unitary = np.eye(n, dtype=complex)
    rotated = True
    while rotated:
        rotated = False
        for p, q in itertools.combinations(range(n), 2):
            h = np.array([m[p, p] - m[q, q], m[p, q] + m[q, p], 1j * (m[q, p] - m[p, q])])
            axis = np.linalg.eigh((h @ h.conj().T).real).eigenvectors[:, -1]
            x, y, z = axis if axis[0] >= 0 else -axis
            c = np.sqrt((1 + x) / 2)
            s = (y + 1j * z) / (2 * c)
            if abs(s) > threshold:
                rotated = True
                givens = np.array([[c, s], [-np.conj(s), c]])
                pair = [p, q]
                unitary[pair] = givens @ unitary[pair]
                m[pair] = np.tensordot(givens, m[pair], 1)
                m[:, pair] = givens.conj() @ m[:, pair]
    return unitary


def complex_jade(x: Array) -> Array:
    samples = x.shape[1]
    centred = x - x.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(centred @ centred.conj().T / samples)
    whitening = (axes / np.sqrt(variances)).conj().T
    rotation = _jacobi(_cumulant_matrices(whitening @ centred), 0.01 / np.sqrt(samples))
    return np.asarray(rotation @ whitening)
