#include "src/state.hpp"

#include "numerics/linalg.hpp"
#include "numerics/packing.hpp"
#include "src/parts.hpp"

namespace bss {

State::State(bss_context &context, Collective &collective, Index channels, bool is_complex,
             Index memory)
    : context(context), collective(collective), budget(memory) {
    view_.size = sizeof view_;
    view_.is_complex = is_complex;
    view_.channels = view_.components = report.rank = channels;
    view_.ranks = collective.ranks();
    // The covariances, the unmixing matrix and the room to decompose them.
    const auto rows = static_cast<double>(channels * parts(is_complex));
    budget.require(12 * rows * rows * sizeof(double));
    budget.hold(static_cast<Index>(6 * rows * rows * sizeof(double)));
    publish();
}

void State::observe(Source &source, Index type, const Vector &steps) {
    engine_.emplace(context, source, budget).stage = "mean";
    survey_ = survey(*engine_, source, collective, view_.channels, type, steps);
    covariance_ = survey_.covariance;
    view_.samples = report.samples = survey_.samples;
    view_.effective_samples = survey_.effective_samples;
    view_.rounding = survey_.rounding.data();
    publish();
}

void State::start_from(const bss_model &start) {
    apply(start.unmixing);
    normalise();
    const bool independent = eigen_hermitian(covariance_).values.back() > 1e-6;
    view_.facts = BSS_SEPARATED | (independent ? BSS_FULL_RANK : 0);
    report.rank = start.components();
}

Engine &State::engine() {
    if (!engine_) {
        throw Error(BSS_ERROR_PIPELINE, "this needs samples, and there are only matrices");
    }
    return *engine_;
}

Matrix<> State::unmixing() const {
    const Matrix<> &applied = engine_ ? engine_->unmixing() : unmixing_without_samples_;
    return applied.size() > 0 ? applied : Matrix<>::identity(view_.channels * parts(is_complex()));
}

void State::publish() {
    unmixing_entries_ = entries_of(unmixing(), is_complex());
    covariance_entries_ = entries_of(covariance_, is_complex());
    view_.unmixing = unmixing_entries_.data();
    view_.covariance = has_samples() ? covariance_entries_.data() : nullptr;
    view_.memory = budget.left();
}

void State::begin_stage(const char *name, Index later_stages) {
    view_.later_stages = later_stages;
    if (engine_) {
        engine_->stage = name;
        engine_->drop_altered_copy();
    }
}

void State::end_stage(Index preserved, Index provided) {
    view_.facts = (view_.facts & (preserved | BSS_FULL_RANK) & ~BSS_MATRICES) | provided;
    view_.facts |= (view_.facts & BSS_WHITE) != 0 ? BSS_FULL_RANK : 0;
    view_.facts |= view_.matrix_count > 0 ? BSS_MATRICES : 0;
    if ((view_.facts & BSS_MATRICES) != 0 && view_.matrix_count == 0) {
        throw Error(BSS_ERROR_PLUGIN, "it added no matrices");
    }
}

double State::pass(const bss_pass &pass, double *sums) {
    Matrix<> outer;
    if (pass.matrix != nullptr) {
        outer = matrix_from_entries(pass.matrix, pass.matrix_rows, view_.components, is_complex());
        collective.share(outer.reals());
    }
    double weight = engine().run(pass, outer, sums);
    view_.memory = budget.left();
    if (collective.ranks() > 1) {
        Vector totals(sums, sums + pass.sums);
        totals.push_back(weight);
        collective.sum(totals);
        std::copy_n(totals.begin(), pass.sums, sums);
        weight = totals.back();
    }
    return weight;
}

void State::apply(Matrix<> matrix) {
    if (!all_finite(matrix.reals())) {
        throw Error(BSS_ERROR_NUMERICAL, "the result has NaN or infinite entries");
    }
    collective.share(matrix.reals());
    if (engine_) {
        engine_->apply(matrix);
        covariance_ = congruence(matrix, covariance_);
    } else {
        unmixing_without_samples_ = matrix * unmixing();
    }
    view_.components = matrix.rows() / parts(is_complex());
    view_.separated_by = view_.matrix_kinds;
    predict(nullptr, nullptr);
    clear_matrices();
    publish();
}

void State::predict(const double *interference, bss_interference_fn formula) {
    predicted_ =
        interference != nullptr ? Vector(interference, interference + view_.components) : Vector();
    formula_ = formula;
    view_.interference = interference != nullptr ? predicted_.data() : nullptr;
}

double *State::add_matrices(Index kind, Index count, const double *values) {
    const Index n = view_.components;
    const Index width = is_complex() ? packed_size<Complex>(n) : packed_size<double>(n);
    budget.require(static_cast<double>(width * sizeof(double)) *
                   (static_cast<double>(view_.matrix_count) + static_cast<double>(count)));
    const Index old_size = view_.matrix_count * width;
    AlignedBytes grown((old_size + count * width) * sizeof(double));
    double *added = std::copy_n(matrices_.as<double>(), old_size, grown.as<double>());
    std::fill_n(added, count * width, 0.0);
    for (Index k = 0; k < count; ++k) {
        origins_.push_back({kind, values != nullptr ? values[k] : 0});
    }
    view_.origins = origins_.data();
    budget.hold(grown.capacity() - matrices_.capacity());
    matrices_ = std::move(grown);
    view_.matrices = matrices_.as<double>();
    view_.matrix_count += count;
    view_.matrix_kinds |= kind;
    view_.memory = budget.left();
    return added;
}

void State::clear_matrices() {
    budget.release(matrices_.capacity());
    matrices_ = {};
    origins_.clear();
    view_.matrices = nullptr;
    view_.matrix_count = view_.matrix_kinds = 0;
}

void State::filter(const Vector &taps) {
    Vector &current = engine().preparation.taps;
    const Vector before = current.empty() ? Vector{1} : current;
    current.assign(before.size() + taps.size() - 1, 0);
    for (std::size_t i = 0; i < before.size(); ++i) {
        for (std::size_t k = 0; k < taps.size(); ++k) {
            current[i + k] += before[i] * taps[k];
        }
    }
    collective.share(current);
    engine_->drop_copy();
    covariance_ = measure_covariance(*engine_, collective, covariance_.rows(), is_complex());
    // The rank is settled, and the noise no longer compares with the filtered variance.
    std::fill(survey_.rounding.begin(), survey_.rounding.end(), 0);
    clear_matrices();
    publish();
}

void State::remove_filter() {
    engine().preparation.taps.clear();
    engine_->drop_copy();
    covariance_ = congruence(unmixing(), survey_.covariance);
}

void State::normalise() {
    Matrix<> scale(covariance_.rows(), covariance_.rows());
    for (Index i = 0; i < scale.rows(); ++i) {
        const double variance = covariance_(i % view_.components, i % view_.components);
        if (!(variance > 0)) {
            throw Error(BSS_ERROR_DATA, "output ", i % view_.components,
                        " (counted from 0) is constant");
        }
        scale(i, i) = 1 / std::sqrt(variance);
    }
    apply(std::move(scale));
}

} // namespace bss
