// lagged, blocks and innovations against their definitions, with weights and segments.
#include "common/stage.hpp"
#include "numerics/packing.hpp"

#include "support/coloured.hpp"

using namespace bss;
using namespace bss::test;

namespace {

// What the stage `inspect` last saw.
template <class S> struct Seen {
    Matrix<S> unmixing;
    Matrix<S> covariance;
    std::vector<Matrix<S>> set;
};
template <class S> Seen<S> seen;

template <class S> void inspect(Job &job) {
    seen<S> = {job.unmixing<S>(), job.covariance<S>(), {}};
    for (Index k = 0; k < job.matrices().count; ++k) {
        seen<S>.set.push_back(unpack<S>(job.components(), job.matrices()[k]));
    }
}

const Stage inspector({
    .name = "inspect",
    .help = "Shows the state to the test",
    .run = inspect<double>,
    .run_complex = inspect<Complex>,
});

constexpr Index samples = 3001;
constexpr Index cut = 1234; // the second segment starts here

// Two segments, each with stretches of weight 0 if there are weights.
template <class S> class Case {
  public:
    Case(const char *stage, bool weighted) : weights_(samples, 1) {
        std::vector<S> poles{0.9, -0.5, 0.3, 0.7, 0};
        if constexpr (is_complex<S>) {
            poles[0] = std::polar(0.9, 1.0);
        }
        Matrix<S> x = coloured_mixture(poles, Law::laplace, samples, 1).x;
        Random random(2);
        for (Index t = 0; t < samples && weighted; ++t) {
            weights_[t] = t % 700 < 3 || t == 2000 ? 0 : 0.1 + random.unit();
        }

        const Matrix<S> first = columns(x, 0, cut);
        const Matrix<S> second = columns(x, cut, samples - cut);
        const std::array segments{view_of(first), view_of(second)};
        const std::array weights{bss_planar(weights_.data(), BSS_F64, 1, cut),
                                 bss_planar(weights_.data() + cut, BSS_F64, 1, samples - cut)};
        const Context context;
        context.require(bss_register_plugin(context, bss_plugin_v1()));
        const Outcome outcome = attempt(context, [&](bss_model **model) {
            return bss_fit_segments(context, text(stage, " | inspect").c_str(), segments.data(),
                                    weighted ? weights.data() : nullptr, 2, nullptr, nullptr,
                                    model);
        });
        context.require(outcome.status);
        const Matrix<S> mean = outcome.model.mean<S>();
        y = seen<S>.unmixing * Matrix<S>::from(x.rows(), samples, [&](Index i, Index t) {
                return x(i, t) - mean(i, 0);
            });
    }

    double weight(Index t) const { return weights_[t]; }

    // The smaller weight of the two ends, or 0 if a segment ends between them.
    double weight(Index t, Index lag) const {
        if (t < lag || (t >= cut && t - lag < cut) ||
            std::count(&weights_[t - lag], &weights_[t], 0.0) > 0) {
            return 0;
        }
        return std::min(weights_[t], weights_[t - lag]);
    }

    Matrix<S> y; // the white outputs

  private:
    Vector weights_;
};

template <class S> struct Products {
    Matrix<S> mean;
    double weight;
};

// Of y[t] y[t - lag]^H.
template <class S, class Weight>
Products<S> products(const Matrix<S> &y, Index lag, Weight weight_of) {
    Products<S> result{Matrix<S>(y.rows(), y.rows()), 0};
    for (Index t = lag; t < samples; ++t) {
        const double weight = weight_of(t);
        result.weight += weight;
        for (Index i = 0; i < y.rows(); ++i) {
            for (Index j = 0; j < y.rows(); ++j) {
                result.mean(i, j) += weight * y(i, t) * conjugate(y(j, t - lag));
            }
        }
    }
    result.mean *= 1 / result.weight;
    return result;
}

template <class S> void lagged_matches_its_definition(void **) {
    const std::vector<Index> lags{1, 2, 17, 300};
    for (const bool weighted : {false, true}) {
        const Case<S> given("lagged(lags=[1:2, 17, 300])", weighted);
        assert_int_equal(seen<S>.set.size(), lags.size() * parts_of<S>);
        for (std::size_t k = 0; k < lags.size(); ++k) {
            const Matrix<S> r =
                products(given.y, lags[k], [&](Index t) { return given.weight(t, lags[k]); }).mean;
            assert_below(max_abs(seen<S>.set[k] - 0.5 * (r + adjoint(r))), 1e-11);
            if constexpr (is_complex<S>) {
                const auto skew = Matrix<S>::from(5, 5, [&](Index i, Index j) {
                    return (r(i, j) - std::conj(r(j, i))) / Complex(0, 2);
                });
                assert_below(max_abs(seen<S>.set[lags.size() + k] - skew), 1e-11);
            }
        }
    }
}

template <class S> void blocks_match_their_definition(void **) {
    for (const bool weighted : {false, true}) {
        for (const Index count : {2, 7, 150}) {
            const Case<S> given(text("blocks(count=", count, ")").c_str(), weighted);
            std::vector<Index> place; // among the samples of nonzero weight
            Index kept = 0;
            double total = 0;
            for (Index t = 0; t < samples; ++t) {
                place.push_back(kept);
                kept += given.weight(t) > 0 ? 1 : 0;
                total += given.weight(t);
            }
            assert_int_equal(seen<S>.set.size(), count);
            for (Index block = 0; block < count; ++block) {
                const auto [covariance, weight] = products(given.y, 0, [&](Index t) {
                    return place[t] * count / kept == block ? given.weight(t) : 0;
                });
                const Matrix<S> expected = std::sqrt(weight * count / total) * covariance;
                assert_below(max_abs(seen<S>.set[block] - expected), 1e-11);
            }
        }
    }
}

// The Yule-Walker equations on the pooled autocorrelations, solved directly.
template <class S> void innovations_match_their_definition(void **) {
    constexpr Index order = 4;
    for (const bool weighted : {false, true}) {
        const Case<S> given("innovations(order=4)", weighted);
        Vector r(order + 1);
        for (Index lag = 0; lag <= order; ++lag) {
            const auto [mean, weight] =
                products(given.y, lag, [&](Index t) { return given.weight(t, lag); });
            r[lag] = weight * dot(mean, Matrix<S>::identity(5));
        }
        const auto toeplitz =
            Matrix<>::from(order, order, [&](Index i, Index j) { return r[std::abs(i - j)]; });
        const Matrix<> predictor = solve(toeplitz, Matrix<>(order, 1, &r[1]));
        const auto residuals = Matrix<S>::from(5, samples, [&](Index i, Index t) {
            S residual = given.y(i, t);
            for (Index lag = 1; lag <= std::min(order, t); ++lag) {
                residual -= predictor(lag - 1, 0) * given.y(i, t - lag);
            }
            return residual;
        });
        const Matrix<S> expected = products(residuals, 0, [&](Index t) {
                                       return given.weight(t, order) > 0 ? given.weight(t) : 0;
                                   }).mean;
        assert_below(max_abs(seen<S>.covariance - expected), 1e-10);
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(lagged_matches_its_definition<double>),
        cmocka_unit_test(lagged_matches_its_definition<Complex>),
        cmocka_unit_test(blocks_match_their_definition<double>),
        cmocka_unit_test(blocks_match_their_definition<Complex>),
        cmocka_unit_test(innovations_match_their_definition<double>),
        cmocka_unit_test(innovations_match_their_definition<Complex>),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
