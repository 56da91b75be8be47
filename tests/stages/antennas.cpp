// Digital emitters on a line array of eight antennas, half a wavelength apart.
#include <numbers>

#include "support/support.hpp"

using namespace bss;
using namespace bss::test;
using std::numbers::pi;

namespace {

constexpr std::array degrees{-40.0, -10.0, 15.0, 45.0};
constexpr Index antennas = 8;
constexpr Index samples = 20'000;

// QPSK, 16-QAM, 8-PSK and BPSK, with noise 20 dB below each.
Mixture<Complex> received(std::uint64_t seed) {
    Random random(seed);
    const auto one_of = [&](double count) { return std::floor(count * random.unit()); };
    const auto symbol = [&](Index emitter, Index) {
        constexpr std::array phases{4.0, 0.0, 8.0, 2.0};
        return emitter == 1 ? Complex{2 * one_of(4) - 3, 2 * one_of(4) - 3} / std::sqrt(10.0)
                            : std::polar(1.0, 2 * pi * one_of(phases[emitter]) / phases[emitter]);
    };
    const auto steering = [](Index antenna, Index emitter) {
        return std::polar(1.0, pi * static_cast<double>(antenna) *
                                   std::sin(degrees[emitter] * pi / 180));
    };
    Mixture<Complex> mixed{Matrix<Complex>::from(4, samples, symbol),
                           Matrix<Complex>::from(antennas, 4, steering),
                           {}};
    mixed.x = mixed.mixing * mixed.sources + 0.1 * random.gaussian<Complex>(antennas, samples);
    return mixed;
}

void every_emitter_is_separated_and_located(void **) {
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
        const Mixture<Complex> mixed = received(seed);
        for (const char *separator : {"jade", "auto", "fastica"}) {
            const Model model = fit(text("whiten(components=4) | ", separator), mixed.x);
            assert_below(worst_isr(model.unmixing<Complex>() * mixed.mixing), -30);

            const Matrix<Complex> a = model.mixing<Complex>();
            std::array<double, 4> found{};
            for (Index j = 0; j < 4; ++j) {
                Complex turn = 0;
                for (Index i = 1; i < antennas; ++i) {
                    turn += a(i, j) * std::conj(a(i - 1, j));
                }
                found[j] = std::asin(std::arg(turn) / pi) * 180 / pi;
            }
            std::sort(found.begin(), found.end());
            for (Index j = 0; j < 4; ++j) {
                assert_near(found[j], degrees[j], 1);
            }
        }
    }
}

void the_default_finds_the_rank_without_noise(void **) {
    const Mixture<Complex> mixed = received(5);
    for (const char *pipeline : {"jade", "auto"}) {
        assert_below(worst_isr(fit(pipeline, mixed.mixing * mixed.sources).unmixing<Complex>() *
                               mixed.mixing),
                     -30);
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(every_emitter_is_separated_and_located),
        cmocka_unit_test(the_default_finds_the_rank_without_noise),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
