// IT++'s symmetric FastICA with tanh, as a C function.
#include <itpp/base/random.h>
#include <itpp/signal/fastica.h>

#include <algorithm>

// Both matrices are column-major. Returns whether it found n components.
extern "C" bool itpp_fastica(const double *x, int n, int samples, double *unmixing) {
    itpp::RNG_reset(0);
    itpp::Fast_ICA ica(itpp::mat(x, n, samples, /*row_major=*/false));
    ica.set_approach(FICA_APPROACH_SYMM);
    ica.set_non_linearity(FICA_NONLIN_TANH);
    ica.set_max_num_iterations(1000);
    ica.separate();
    const itpp::mat found = ica.get_separating_matrix();
    std::copy_n(found._data(), found.size(), unmixing);
    return found.rows() == n;
}
