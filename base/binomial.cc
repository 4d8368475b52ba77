#include "base/binomial.h"

#include <boost/math/special_functions/beta.hpp>

namespace tacit::base {

namespace {

double upper_bound(size_t events, size_t trials, double confidence) {
  return events >= trials
             ? 1
             : boost::math::ibeta_inv(static_cast<double>(events + 1),
                                      static_cast<double>(trials - events), confidence);
}

} // namespace

double chance_of_at_least(size_t events, size_t trials, double rate) {
  return events == 0 ? 1
                     : boost::math::ibeta(static_cast<double>(events),
                                          static_cast<double>(trials - events + 1), rate);
}

double upper_bound_on_rate(size_t events, size_t trials) {
  constexpr double confidence = 0.95;
  return upper_bound(events, trials, confidence);
}

std::pair<double, double> interval_of_rate(size_t events, size_t trials) {
  constexpr double confidence = 0.975;
  return {1 - upper_bound(trials - events, trials, confidence),
          upper_bound(events, trials, confidence)};
}

} // namespace tacit::base
