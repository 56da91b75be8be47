"""The accuracy of `auto` on known sources, and of the interference that the report predicts."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

import libbss
from bench import distributions, measures, peers, product, workloads
from bench.tables import Cell, Table, at_least, at_most
from bench.workloads import Array, Workload

# Past this tolerance Picard's answer no longer changes in the digits shown.
PEERS: dict[str, Callable[[Array], Array]] = {
    "FastICA": peers.sklearn_fastica,
    "Picard-O": partial(peers.picard, tol=1e-4, max_iter=100),
    "extended Picard": partial(peers.picard, ortho=False, tol=1e-4, max_iter=100),
}
MARGINS = (
    ("mixed", workloads.MIXED, 10_000, 4),
    ("mixed", workloads.MIXED, 1_000, 4),
    ("uniform", ("uniform",), 10_000, 4),
    ("laplace", ("laplace",), 10_000, 2.5),
)
FALSE_OPTIMUM = 0.25  # an output half-way between two sources has an interference of 1


def _decibels(value: float) -> str:
    return f"{value:.1f} dB"


def _isr(separate: Callable[[Array], Array], trials: Sequence[Workload]) -> float:
    return measures.decibels(
        measures.interference(separate(trial.x), np.asarray(trial.mixing)) for trial in trials
    )


def _add_comparison(table: Table, name: str, trials: Sequence[Workload], margin: float) -> None:
    best, peer = min((_isr(separate, trials), peer) for peer, separate in PEERS.items())
    ours = _isr(partial(product.fit, "auto"), trials)
    lead = at_least(round(best - ours, 2), margin, " dB")
    table.add(name, f"{_decibels(best)}, {peer}", _decibels(ours), lead)


def _accuracy_workloads() -> Table:
    table = Table(
        "Interference on the accuracy workloads",
        f"ISR of eight sources over 60 trials. The peers are {', '.join(PEERS)}.",
        ["sources", "best peer", "`auto`", "lead"],
    )
    for name, kinds, samples, margin in MARGINS:
        trials = [workloads.synthetic(8, samples, kinds, seed) for seed in range(60)]
        _add_comparison(table, f"{name}, T = {samples:,}", trials, margin)
    return table


def _told_laplace(x: Array) -> Array:
    """Maximum likelihood by Newton steps from `auto`, with the sign function slightly smoothed."""
    width = 0.03
    unmixing, centred = product.fit("auto", x), x - x.mean(axis=1, keepdims=True)
    for _ in range(6):
        unmixing = unmixing / (unmixing @ centred).std(axis=1, keepdims=True)
        y = unmixing @ centred
        score = np.tanh(y / width)
        products = score @ y.T / y.shape[1]
        scales = np.diag(products)
        slopes = (1 - score**2).mean(axis=1) / width / scales
        gradient = products / scales[:, None] - np.eye(len(x))
        step = (slopes * gradient - gradient.T) / (np.outer(slopes, slopes) - 1)
        unmixing = unmixing - step @ unmixing
    return unmixing


def _laplace_ceiling() -> Table:
    table = Table(
        "What knowing the density would gain",
        "ISR of eight Laplace sources at T = 10,000, over 300 trials.",
        ["method", "ISR", "lead over Picard-O"],
    )
    trials = [workloads.synthetic(8, 10_000, ("laplace",), seed) for seed in range(300)]
    peer = _isr(PEERS["Picard-O"], trials)
    for name, separate in (
        ("`auto`", partial(product.fit, "auto")),
        ("maximum likelihood, told the density", _told_laplace),
    ):
        isr = _isr(separate, trials)
        table.add(name, _decibels(isr), f"{peer - isr:.2f} dB")
    return table


def _other_distributions() -> Table:
    table = Table(
        "Interference on other distributions",
        "ISR of six sources of one kind, at T = 5,000, over 8 trials.",
        ["sources", "best peer", "`auto`", "lead"],
    )
    for kind in distributions.DISTRIBUTIONS:
        trials = [distributions.mixture(6, 5_000, (kind,), seed) for seed in range(8)]
        _add_comparison(table, kind, trials, -0.5)
    return table


def _worst_output(unmixing: Array, mixing: Array) -> float:
    power = np.abs(unmixing @ mixing) ** 2
    return float((power.sum(axis=1) / power.max(axis=1)).max() - 1)


def _false_optima() -> Table:
    table = Table(
        "False optima",
        "1,000 mixtures of 2 to 32 sources, drawn at random from one to eight of the mixed "
        "workload's distributions, with 500 to 1,000 samples for each source and at least 4,000. "
        f"A fit fails if any output has an interference above {FALSE_OPTIMUM}.",
        ["pipeline", "worst output", "failures"],
    )
    rng = np.random.default_rng(0)
    worst = []
    for seed in range(1000):
        n = int(rng.integers(2, 33))
        samples = max(4000, int(n * rng.uniform(500, 1000)))
        kinds = rng.choice(rng.choice(workloads.MIXED, rng.integers(1, 9)), n)
        trial = workloads.synthetic(n, samples, list(kinds), seed)
        worst.append(_worst_output(product.fit("auto", trial.x), np.asarray(trial.mixing)))
    failures = sum(value > FALSE_OPTIMUM for value in worst)
    table.add("`auto`", _decibels(measures.decibels([max(worst)])), at_most(failures, 0, ""))
    return table


def _random_laws() -> Table:
    table = Table(
        "False optima with random laws",
        "500 mixtures of 2 to 16 sources and 3,000 to 30,000 samples. Each law has two to ten "
        "modes, and some are close to Gaussian. A fit fails as above. A failure is reported if "
        f"some output has a predicted interference above {FALSE_OPTIMUM}.",
        ["method", "failures", "of them reported"],
    )
    pipelines = ("auto", "jade | score")
    failures, reported = Counter(), Counter()
    for seed in range(500):
        rng = np.random.default_rng([seed, 500])
        n, samples = rng.choice([2, 3, 4, 6, 8, 12, 16]), rng.choice([3_000, 10_000, 30_000])
        laws = [distributions.random_law(rng) for _ in range(rng.choice([1, 1, 2, n]))]
        sources = np.array([laws[i % len(laws)](rng, samples) for i in range(n)])
        trial = workloads.mix(sources, rng)
        peer = peers.sklearn_fastica(trial.x, max_iter=200)
        failures["FastICA"] += _worst_output(peer, trial.mixing) > FALSE_OPTIMUM
        for pipeline in pipelines:
            model = product.model(pipeline, trial.x)
            if _worst_output(model.unmixing, trial.mixing) > FALSE_OPTIMUM:
                failures[pipeline] += 1
                reported[pipeline] += model.interference.max() > FALSE_OPTIMUM
    table.add("FastICA", str(failures["FastICA"]), "")
    for pipeline in pipelines:
        table.add(f"`{pipeline}`", str(failures[pipeline]), str(reported[pipeline]))
    return table


def _prediction_error(pipeline: str, trials: Sequence[Workload]) -> float:
    """The mean prediction over the mean measurement, in dB, for the source where it is furthest."""
    predicted, measured = np.zeros((2, len(trials[0].x)))
    for trial in trials:
        model = libbss.fit(trial.x.T, pipeline)
        power = (model.unmixing @ np.asarray(trial.mixing)) ** 2
        sources = power.argmax(axis=1)
        predicted[sources] += model.interference
        measured[sources] += power.sum(axis=1) / power.max(axis=1) - 1
    return float(np.abs(10 * np.log10(predicted / measured)).max())


def _predictions() -> Table:
    pipelines = ("auto", "fastica", "picard", "picard(variant=extended)")
    table = Table(
        "Predicted against measured interference",
        "The gap between the two, each averaged over 60 trials, for the worst of eight sources.",
        ["sources", *(f"`{pipeline}`" for pipeline in pipelines)],
    )
    cases = [("mixed", workloads.MIXED), ("speed cycle", workloads.SPEED_CYCLE)]
    cases += [(kind, (kind,)) for kind in ("uniform", "laplace", "exponential", "logistic")]
    for name, kinds in cases:
        trials = [workloads.synthetic(8, 10_000, kinds, seed) for seed in range(60)]
        table.add(name, *(at_most(_prediction_error(p, trials), 2, " dB") for p in pipelines))
    return table


def _agreement(pipeline: str, peer: Callable[..., Array], white: Array) -> Cell:
    with warnings.catch_warnings(action="ignore", category=libbss.ConvergenceWarning):
        model = libbss.fit(white.T, pipeline)
    if not model.converged:
        return "the iteration cycles"
    theirs = peer(white, w_init=np.eye(len(white)))
    mixing = np.linalg.inv(theirs / np.linalg.norm(theirs, axis=1, keepdims=True))
    return at_most(measures.isr(model.unmixing, mixing), -60, " dB")


def _same_start() -> Table:
    same: dict[str, Callable[..., Array]] = {
        f"fastica(fun={fun}, tol=1e-10": partial(
            peers.sklearn_fastica, fun=fun, tol=1e-10, whiten=False
        )
        for fun in ("logcosh", "exp", "cube")
    }
    for variant, ortho, extended in (
        ("orthogonal", True, True),
        ("extended", False, True),
        ("plain", False, False),
    ):
        same[f"picard(variant={variant}, tol=1e-7"] = partial(
            peers.picard, ortho=ortho, extended=extended, whiten=False
        )
    cases = [workloads.synthetic(8, 10_000, ("laplace", "exponential", "student5"))]
    cases += workloads.recordings("foetal_ecg.dat")
    table = Table(
        "The same solution from the same start",
        "Both sides start from the principal components. The figure is the interference of our "
        "outputs, with scikit-learn's or python-picard's taken as the sources.",
        ["pipeline", *(case.name for case in cases)],
    )
    whites = [libbss.fit(case.x.T, "whiten").transform(case.x.T).T for case in cases]
    for stage, peer in same.items():
        pipeline = f"whiten(method=zca) | {stage}, start=given)"
        table.add(f"`{stage})`", *(_agreement(pipeline, peer, y) for y in whites))
    return table


def run() -> Iterator[Table]:
    yield _accuracy_workloads()
    yield _laplace_ceiling()
    yield _other_distributions()
    yield _false_optima()
    yield _random_laws()
    yield _predictions()
    yield _same_start()
