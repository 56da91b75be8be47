// Least squares needs no density: since E[phi score] = E[phi'] for any smooth phi, the best
// combination of a basis has the coefficients E[phi phi^T]^-1 E[phi'] (Pham and Garat, 1997).
// The basis is picked greedily, among soft signs that are placed by the output's quantiles.
#include "score/score_function.hpp"

#include "numerics/matrix.hpp"
#include "numerics/products.hpp"

#include <numeric>

namespace bss {
namespace {

// A term must gain this many times what noise alone would give it.
constexpr double evidence = 10;

// No feature of a score is narrower than this, in standard deviations, even for discrete sources.
constexpr double resolution = 0.01;

constexpr double very_spiky = 0.3; // as a mean absolute deviation, which is 0.7 for Laplace

// The candidates are 1, z, a wide soft sign that is always taken, and then the optional ones.
constexpr Index candidates = 32;
constexpr Index first_sign = 2;
constexpr Index most_picks = first_sign + ScoreFunction::most_terms;
using Column = std::array<double, candidates>;
using Signs = std::array<SoftSign, candidates>;

// The z at a place on the grid, which is counted in bins. The two ends stay finite.
constexpr double position(double place) {
    const double u = std::clamp(place, 0.25, Grid::bins - 0.25) / (Grid::bins / 2.0) - 1;
    return 2 * u / (1 - (u < 0 ? -u : u));
}

// A histogram as points with probabilities, in z = (y - centre) / scale for its own centre and
// scale.
class Density {
  public:
    Density(std::span<const double> histogram, const Grid &old) : old_(old) {
        const double unit = 1 / std::accumulate(histogram.begin(), histogram.end(), 0.0);
        for (Index bin = 0; bin < Grid::bins; ++bin) {
            if (histogram[bin] > 0) {
                bins_[count_] = bin;
                below_[count_ + 1] = below_[count_] + unit * histogram[bin];
                ++count_;
            }
        }
        static constexpr auto middles = [] {
            std::array<double, Grid::bins> table{};
            for (Index bin = 0; bin < Grid::bins; ++bin) {
                table[bin] = position(static_cast<double>(bin) + 0.5);
            }
            return table;
        }();
        shift_ = (old_quantile(0.25) + old_quantile(0.75)) / 2;
        double deviation = 0;
        for (Index k = 0; k < count_; ++k) {
            deviation += (below_[k + 1] - below_[k]) * std::abs(middles[bins_[k]] - shift_);
        }
        stretch_ = 1 / std::max(deviation, position(Grid::bins / 2.0 + 1));
        for (Index k = 0; k < count_; ++k) {
            points[k] = static_cast<float>(stretch_ * (middles[bins_[k]] - shift_));
            root_masses[k] = std::sqrt(static_cast<float>(unit * histogram[bins_[k]]));
        }
    }

    Index length() const { return round_up(count_, length_multiple); }
    Grid grid() const { return {old_.centre + old_.scale * shift_, old_.scale / stretch_}; }
    double quantile(double fraction) const { return stretch_ * (old_quantile(fraction) - shift_); }

    // A soft sign at a quantile, widened where the bins are too coarse to show it.
    SoftSign sign_at(double fraction, double width) const {
        const double old = old_quantile(fraction);
        const double bin_width = stretch_ * square(std::abs(old) + 2) / Grid::bins;
        return {stretch_ * (old - shift_), std::max(width, bin_width)};
    }

    std::array<float, Grid::bins> points{};
    std::array<float, Grid::bins> root_masses{};

  private:
    double old_quantile(double fraction) const {
        const double *above = std::upper_bound(&below_[1], &below_[count_], fraction);
        const Index k = above - &below_[1];
        const double within = (fraction - below_[k]) / std::max(*above - below_[k], 1e-300);
        return position(static_cast<double>(bins_[k]) + std::clamp(within, 0.0, 1.0));
    }

    Grid old_;
    Index count_ = 0; // of bins that hold something
    std::array<Index, Grid::bins> bins_{};
    std::array<double, Grid::bins + 1> below_{};
    double shift_ = 0; // z = stretch * (the old grid's z - shift)
    double stretch_ = 1;
};

// Narrow signs at the median fit a peak, those at the `edge` quantiles the end of a bounded range,
// and the rest skewness and further modes.
Signs place_signs(const Density &density, double edge, double narrowest) {
    Signs signs;
    Index next = first_sign;
    signs[next++] = {0, 1.8};
    for (const double width : {0.04, 0.1, 0.25, 0.6, 3.5}) {
        signs[next++] = density.sign_at(0.5, std::max(width, narrowest));
    }
    const auto on_both_sides = [&](double fraction, std::initializer_list<double> widths) {
        for (const double width : widths) {
            signs[next++] = density.sign_at(fraction, width);
            signs[next++] = density.sign_at(1 - fraction, width);
        }
    };
    on_both_sides(edge, {0.06, 0.15, 0.4, 1.2});
    on_both_sides(0.03, {0.06, 0.2});
    on_both_sides(0.1, {0.15, 0.5, 1.5});
    on_both_sides(0.25, {std::max(0.06, narrowest), 0.2, 0.6});
    return signs;
}

// E[phi phi^T] and E[phi' phi'^T] over the candidates. The first is regularised: `ridge` keeps
// terms that rest on few samples small, and `blur` is the variance of noise added to z.
struct Gram {
    using Table = std::array<double, candidates * candidates>;

    Gram(const Density &density, const Signs &signs, double ridge, double blur)
        : ridge(ridge), blur(blur) {
        const Index length = density.length();
        alignas(64) std::array<float, 2 * candidates * Grid::bins> storage;
        const Rows<float> phi{storage.data(), candidates, length};
        const Rows<float> phi_slopes{phi[candidates], candidates, length};
        const float *root_masses = density.root_masses.data();
        std::copy_n(root_masses, length, phi[0]);
        std::fill_n(phi_slopes[0], length, 0.0F);
        multiply_elements(root_masses, density.points.data(), length, phi[1]);
        std::copy_n(root_masses, length, phi_slopes[1]);
        for (Index k = first_sign; k < candidates; ++k) {
            tabulate(signs[k], density.points.data(), root_masses, length, phi[k], phi_slopes[k]);
        }
        add_products(phi, phi, length, {values.data(), candidates, candidates}, Part::lower);
        add_products(phi_slopes, phi_slopes, length, {slopes.data(), candidates, candidates},
                     Part::lower);
        for (Index k = first_sign; k < candidates; ++k) {
            values[k * candidates + k] += ridge;
        }
        for (std::size_t k = 0; k < values.size(); ++k) {
            values[k] += blur * slopes[k];
        }
    }

    static double at(const Table &table, Index i, Index j) {
        return table[std::max(i, j) * candidates + std::min(i, j)];
    }

    double ridge;
    double blur;
    Table values{};
    Table slopes{};
};

// Gram-Schmidt on the picks. For the part of each candidate that they leave unexplained it tracks
// the mean slope, the power and the power of the slope.
class Selection {
  public:
    explicit Selection(const Gram &gram) : gram_(gram) {
        for (Index k = 0; k < candidates; ++k) {
            mean_slopes_[k] = Gram::at(gram.slopes, 1, k);
            powers_[k] = Gram::at(gram.values, k, k);
            slope_powers_[k] = Gram::at(gram.slopes, k, k);
        }
    }

    // What picking it would add to E[score'].
    double gain(Index k) const { return square(mean_slopes_[k]) / powers_[k]; }

    // The gain that the sampling error of the mean slope would feign, times the sample count.
    double noise(Index k) const { return slope_powers_[k] / powers_[k] + total_gain; }

    bool is_new(Index k) const { return powers_[k] > 2e-6 * Gram::at(gram_.values, k, k); }

    // The part of the fit's power that the ridge and the blur account for.
    double penalty() const {
        double sum = 0;
        for (Index l = 0; l < count; ++l) {
            sum += l >= first_sign ? gram_.ridge * square(coefficients[l]) : 0;
            for (Index m = 0; m < count; ++m) {
                sum += gram_.blur * coefficients[l] * coefficients[m] *
                       Gram::at(gram_.slopes, picks[l], picks[m]);
            }
        }
        return sum;
    }

    void pick(Index chosen) {
        const Index last = count++;
        picks[last] = chosen;
        total_gain += gain(chosen);

        // The new orthonormal function q, as a combination of the picks.
        Unit &q = units_[last];
        const double scale = 1 / std::sqrt(powers_[chosen]);
        q.recipe[last] = scale;
        for (Index l = 0; l < last; ++l) {
            for (Index m = 0; m <= l; ++m) {
                q.recipe[m] -= scale * units_[l].overlaps[chosen] * units_[l].recipe[m];
            }
        }
        const double mean_slope = scale * mean_slopes_[chosen];
        const double slope_power = square(scale) * slope_powers_[chosen];
        Column slope_overlaps{};
        for (Index m = 0; m <= last; ++m) {
            coefficients[m] += mean_slope * q.recipe[m];
            for (Index k = 0; k < candidates; ++k) {
                q.overlaps[k] += q.recipe[m] * Gram::at(gram_.values, picks[m], k);
                slope_overlaps[k] += q.recipe[m] * Gram::at(gram_.slopes, picks[m], k);
            }
        }
        Column unexplained = slope_overlaps;
        for (Index l = 0; l < last; ++l) {
            double shared = 0;
            for (Index m = 0; m <= l; ++m) {
                shared += units_[l].recipe[m] * slope_overlaps[picks[m]];
            }
            for (Index k = 0; k < candidates; ++k) {
                unexplained[k] -= shared * units_[l].overlaps[k];
            }
        }
        for (Index k = 0; k < candidates; ++k) {
            const double overlap = q.overlaps[k];
            mean_slopes_[k] -= overlap * mean_slope;
            powers_[k] -= square(overlap);
            slope_powers_[k] += overlap * (overlap * slope_power - 2 * unexplained[k]);
        }
    }

    Index count = 0;
    std::array<Index, most_picks> picks{};
    std::array<double, most_picks> coefficients{};
    double total_gain = 0;

  private:
    struct Unit {
        std::array<double, most_picks> recipe{};
        Column overlaps{}; // with each candidate
    };

    const Gram &gram_;
    std::array<Unit, most_picks> units_{};
    Column mean_slopes_{};
    Column powers_{};
    Column slope_powers_{};
};

// Of the candidates that gain enough beyond chance to repay their time, the best; 0 if there is
// none.
Index best_candidate(const Selection &selection, double samples) {
    Index best = 0;
    double best_gain = 0;
    for (Index k = first_sign; k < candidates; ++k) {
        if (selection.is_new(k) && selection.gain(k) > best_gain &&
            selection.gain(k) - evidence * selection.noise(k) / samples >
                0.005 * (selection.total_gain - 0.5)) {
            best = k;
            best_gain = selection.gain(k);
        }
    }
    return best;
}

// The score of a very spiky output falls back to zero, and a spike that leaks in from another
// output would feel no pull. Raising the wide sign keeps a pull that is slight beside the peak's.
void keep_pull_in_tails(ScoreFunction &score) {
    const double least = 0.2 * std::sqrt(score.information);
    double shortfall = 0;
    for (const double y : {-30.0, -10.0, -3.0, -1.0, 1.0, 3.0, 10.0, 30.0}) {
        double value = score.constant + score.linear * std::clamp(y, score.lowest, score.highest);
        for (Index k = 0; k < score.terms; ++k) {
            const double u = y - score.signs[k].centre;
            value += score.weights[k] * u / std::hypot(u, score.signs[k].width);
        }
        shortfall = std::max(shortfall, least - (y < 0 ? -value : value));
    }
    score.weights[0] += shortfall;
}

} // namespace

ScoreFunction fit_score(std::span<const double> histogram, double samples, Index outputs,
                        Grid &grid) {
    const Density density(histogram, grid);
    grid = density.grid();
    // A row of the unmixing matrix can push about as many samples around as it has entries, so an
    // edge or a peak must rest on more than that.
    const double crowding = static_cast<double>(outputs) / samples;
    const double edge = std::clamp(crowding / 2, 0.001, 0.2);
    const Signs signs = place_signs(density, edge, 70 * crowding);
    const Gram gram(density, signs, std::max(1.0 / samples, 1e-5), square(resolution / grid.scale));

    ScoreFunction score;
    score.lowest = grid.centre + grid.scale * density.quantile(0);
    score.highest = grid.centre + grid.scale * density.quantile(1);
    Selection selection(gram);
    selection.pick(0);
    if (!selection.is_new(1)) {
        return score; // one bin holds everything
    }
    selection.pick(1);
    const double gaussian_gain = selection.total_gain; // 1 / the variance of z
    score.typical = std::abs(grid.centre + grid.scale * Gram::at(gram.values, 1, 0)) < 0.1 &&
                    std::abs(square(grid.scale) / gaussian_gain - 1) < 0.25;
    for (Index next = first_sign; next != 0 && selection.count < most_picks;
         next = best_candidate(selection, samples)) {
        // Each entry of a row can raise the gain of a chosen term by twice its noise.
        const double doubt = next == first_sign ? 0 : selection.noise(next) * (2 * crowding);
        score.proven += std::max(0.0, selection.gain(next) - doubt) / square(grid.scale);
        selection.pick(next);
    }

    // Past this cap the sources are discrete, and it is the stopping rule that limits the error.
    score.efficiency = 1 / std::max(0.7, 1 - selection.penalty() / selection.total_gain);

    // From z back to y.
    score.linear = selection.coefficients[1] / square(grid.scale);
    score.constant = selection.coefficients[0] / grid.scale - score.linear * grid.centre;
    score.information = (selection.total_gain - gaussian_gain) / square(grid.scale);
    for (Index k = first_sign; k < selection.count; ++k, ++score.terms) {
        const SoftSign &sign = signs[selection.picks[k]];
        score.signs[score.terms] = {grid.centre + grid.scale * sign.centre,
                                    grid.scale * sign.width};
        score.weights[score.terms] = selection.coefficients[k] / grid.scale;
    }
    if (grid.scale < very_spiky) {
        keep_pull_in_tails(score);
    }
    return score;
}

} // namespace bss
