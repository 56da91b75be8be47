// What the cmocka suites share: handles on the C API, seeded signals, measures and recordings.
#pragma once

#include "numerics/linalg.hpp"

#include <bss/bss.h>

#include <csetjmp>
#include <cstdarg>
#include <cstddef>
#include <functional>
#include <memory>
#include <random>

// cmocka defines macros such as `fail` and `skip`, so standard headers must come before this one.
extern "C" {
#include <cmocka.h>
}

#define assert_below(value, limit)                                                                 \
    ::bss::test::check_below(value, limit, #value, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                    \
    ::bss::test::check_below(std::abs((value) - (expected)), tolerance,                            \
                             "|" #value " - " #expected "|", __FILE__, __LINE__)
#define assert_mentions(message, words)                                                            \
    ::bss::test::check_mentions(message, words, __FILE__, __LINE__)

namespace bss::test {

// Fails on NaN too.
void check_below(double value, double limit, const char *what, const char *file, int line);
void check_mentions(const std::string &message, const std::string &words, const char *file,
                    int line);

// ---- The C API ----

template <class S> bss_view view_of(const Matrix<S> &m) {
    return bss_planar(m.data(), is_complex<S> ? BSS_C128 : BSS_F64, m.rows(), m.cols());
}

template <class S> bss_buffer buffer_of(Matrix<S> &m) {
    return bss_planar_buffer(m.data(), is_complex<S> ? BSS_C128 : BSS_F64, m.rows(), m.cols());
}

inline bss_view view_of(const Vector &v) { return bss_planar(v.data(), BSS_F64, 1, std::ssize(v)); }

class Context {
  public:
    explicit Context(Index threads = 0);
    operator bss_context *() const { return handle_.get(); }
    std::string error() const { return bss_context_error(*this); }

    // Fails the test, with the library's message, unless the status is BSS_OK.
    void require(bss_status status) const;

  private:
    std::shared_ptr<bss_context> handle_;
};

class Model {
  public:
    Model(bss_model *model = nullptr) : handle_(model, bss_model_destroy) {}
    operator const bss_model *() const { return handle_.get(); }

    Index components() const { return bss_model_components(*this); }
    template <class S = double> Matrix<S> mean() const; // a column
    template <class S = double> Matrix<S> unmixing() const;
    template <class S = double> Matrix<S> mixing() const;
    template <class S> Matrix<S> transform(const Matrix<S> &x) const;
    Vector kurtosis() const { return measure(bss_model_kurtosis); }
    Vector explained_variance() const { return measure(bss_model_explained_variance); }
    Vector interference() const { return measure(bss_model_interference); }
    double criterion() const {
        return bss_model_stage_criterion(*this, bss_model_stages(*this) - 1);
    }

  private:
    Vector measure(decltype(&bss_model_kurtosis) getter) const;

    std::shared_ptr<bss_model> handle_;
};

struct Outcome {
    bss_status status;
    std::string message;
    Model model;
};

// Runs call(&model), for any function that makes a model.
Outcome attempt(const Context &context, const std::function<bss_status(bss_model **)> &call);
Outcome try_fit(const std::string &pipeline, const bss_view &x, const Context &context = Context());

// These fail the test unless the fit returns BSS_OK.
Model fit(const std::string &pipeline, const bss_view &x, const Context &context = Context());
template <class S>
Model fit(const std::string &pipeline, const Matrix<S> &x, const Context &context = Context()) {
    return fit(pipeline, view_of(x), context);
}
Model fit_weighted(const std::string &pipeline, const bss_view &x, const Vector &weights);

// ---- Signals, with a row for each channel ----

// All have zero mean and unit variance. `bimodal` is +-1 plus noise of deviation 0.2, rescaled.
enum class Law {
    uniform,
    laplace,
    gaussian,
    exponential,
    bimodal,
    binary,
    rayleigh,
    logistic,
    student5,
    sinusoid,
    counts // Poisson, of mean 0.5
};

// Gives the same numbers with any standard library.
class Random {
  public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    double unit(); // in (0, 1)
    double draw(Law law);

    // Row i follows laws[i % laws.size()].
    Matrix<> sources(const std::vector<Law> &laws, Index n, Index samples);
    template <class S = double> Matrix<S> gaussian(Index rows, Index cols);

  private:
    std::mt19937_64 engine_;
};

template <class S = double> struct Mixture { Matrix<S> sources, mixing, x; };
Mixture<> mixture(const std::vector<Law> &laws, Index n, Index samples, std::uint64_t seed);

// QPSK, BPSK and uniform squares in turn, so both circular and not.
Mixture<Complex> complex_mixture(Index n, Index samples, std::uint64_t seed);

template <class S> Matrix<S> columns(const Matrix<S> &m, Index first, Index count) {
    return Matrix<S>::from(m.rows(), count, [&](Index i, Index t) { return m(i, first + t); });
}

// ---- Measures ----

inline double decibels(double ratio) { return 10 * std::log10(ratio); }

// For global = unmixing * mixing: entry (i, j) is the power of source j in the output that is
// matched to source i, relative to that of source i. The diagonal is zero.
template <class S> Matrix<> interference_matrix(const Matrix<S> &global);

// The interference in dB, averaged over the outputs, and in the worst of them.
template <class S> double isr(const Matrix<S> &global);
template <class S> double worst_isr(const Matrix<S> &global);

// The largest difference of entries between rows of a and b, matched up to order and sign or phase,
// relative to the largest entry of the row.
template <class S> double row_distance(const Matrix<S> &a, const Matrix<S> &b);

// m^(-1/2), for a positive definite m, from its eigenvalues.
Matrix<> inverse_sqrt(const Matrix<> &m);

template <class S> bool identical(const Matrix<S> &a, const Matrix<S> &b) {
    return a.rows() == b.rows() && std::ranges::equal(a.reals(), b.reals());
}

// ---- Recordings ----

// The path of a file under BSS_DATA_DIR, such as "data/ecg/foetal_ecg.dat". If it is missing, the
// test is skipped, or in CI fails. Skipping runs no destructors, so call it first.
std::string data_path(const char *relative);

Matrix<> read_table(const std::string &path); // as it stands in the file
Matrix<> foetal_ecg();                        // 8 channels
Matrix<> eeglab_data();                       // 32 channels
Matrix<> physionet_eeg(const char *name);     // 64 channels of "S001R03" or "S002R01"
Matrix<> audio_clips();                       // 8 sources of unit variance

} // namespace bss::test
