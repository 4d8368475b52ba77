#include "base/binomial.h"

#include <boost/math/special_functions/beta.hpp>

namespace tacit::base {

double chance_of_at_least(size_t events, size_t trials, double rate) {
  return events == 0 ? 1
                     : boost::math::ibeta(static_cast<double>(events),
                                          static_cast<double>(trials - events + 1), rate);
}

double upper_bound_on_rate(size_t events, size_t trials) {
  constexpr double confidence = 0.95;
  return events >= trials
             ? 1
             : boost::math::ibeta_inv(static_cast<double>(events + 1),
                                      static_cast<double>(trials - events), confidence);
}

} // namespace tacit::base
