// The state that a pipeline refines, and the changes that a stage may make to it.
#pragma once

#include "src/model.hpp"
#include "src/survey.hpp"

#include <optional>

namespace bss {

class State {
  public:
    // Without samples, the state is just a set of matrices.
    State(bss_context &context, Collective &collective, Index channels, bool is_complex,
          Index memory);
    void observe(Source &source, Index type, const Vector &steps);
    void start_from(const bss_model &start);

    bss_context &context;
    Collective &collective;
    Budget budget;
    Report report;

    const bss_state &view() const { return view_; }
    bool is_complex() const { return view_.is_complex != 0; }
    bool has_samples() const { return engine_.has_value(); }
    Engine &engine();
    const Survey &surveyed() const { return survey_; }
    Matrix<> unmixing() const;
    const Vector &predicted() const { return predicted_; }
    bss_interference_fn formula() const { return formula_; }

    void begin_stage(const char *name, Index later_stages);
    void end_stage(Index preserved, Index provided);

    // See bss_host.
    double pass(const bss_pass &pass, double *sums);
    void apply(Matrix<> matrix);
    double *add_matrices(Index kind, Index count, const double *values = nullptr);
    void predict(const double *interference, bss_interference_fn formula);
    void filter(const Vector &taps);

    // A model has its outputs unfiltered, and of unit variance.
    void remove_filter();
    void normalise();

  private:
    void clear_matrices();
    void publish();

    std::optional<Engine> engine_;
    Survey survey_;
    Matrix<> unmixing_without_samples_;
    Matrix<> covariance_;
    AlignedBytes matrices_;
    std::vector<bss_origin> origins_;
    Vector predicted_;
    bss_interference_fn formula_ = nullptr;

    bss_state view_{};
    Vector unmixing_entries_;
    Vector covariance_entries_;
};

} // namespace bss
