"""`auto` on real EEG and real audio."""

from collections.abc import Callable, Iterator
from functools import partial

from bench import measures, peers, product, workloads
from bench.tables import Table, Target, at_least
from bench.workloads import Array

EEG = ("eeglab_data.fdt", "S001R03.edf", "S002R01.edf")
# Past these limits Picard's MIR no longer changes in the digits shown.
_picard = partial(peers.picard, tol=1e-4, max_iter=150)
PEERS: dict[str, Callable[[Array], Array]] = {
    "FastICA": peers.sklearn_fastica,
    "Picard-O": _picard,
    "extended Picard": partial(_picard, ortho=False),
    "plain Picard": partial(_picard, ortho=False, extended=False),
}


def _no_less(bits: float, bound: float) -> Target:
    return Target(f"{bits:.2f}", f"≥ {bound:.2f}", bits >= bound)


def _eeg() -> Table:
    table = Table(
        "Mutual information removed from EEG",
        "MIR in bits per sample, after a 1 Hz high-pass; more is better. The held-out figures "
        "come from a fit on three seconds of every four, measured on the fourth.",
        ["recording", *PEERS, "`auto`", "FastICA, held out", "`auto`, held out"],
    )
    for recording in workloads.recordings(*EEG):
        filtered = recording.high_passed()
        x = filtered.x
        theirs = [measures.mir(separate(x), x) for separate in PEERS.values()]
        seen, unseen = measures.held_out_split(filtered)
        fastica = measures.mir(peers.sklearn_fastica(seen), unseen)
        table.add(
            recording.name,
            *(f"{bits:.2f}" for bits in theirs),
            _no_less(measures.mir(product.fit("auto", x), x), max(theirs)),
            f"{fastica:.2f}",
            _no_less(measures.mir(product.fit("auto", seen), unseen), fastica),
        )
    return table


def _audio() -> Table:
    table = Table(
        "Interference on real audio",
        "ISR of one mixture of speech, music and whale song.",
        ["workload", *PEERS, "`auto`", "`innovations | auto`", "lead"],
    )
    for mixture in workloads.audio():
        assert mixture.mixing is not None
        ours = [partial(product.fit, pipeline) for pipeline in ("auto", "innovations | auto")]
        isrs = [measures.isr(fit(mixture.x), mixture.mixing) for fit in (*PEERS.values(), *ours)]
        lead = at_least(min(isrs[: len(PEERS)]) - isrs[-1], 10, " dB")
        table.add(mixture.name, *(f"{isr:.1f} dB" for isr in isrs), lead)
    return table


def run() -> Iterator[Table]:
    yield _eeg()
    yield _audio()
