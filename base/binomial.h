// The statistics behind a spec's promise about false alarms.
#pragma once

#include <cstddef>
#include <utility>

namespace tacit::base {

/// The chance of `events` or more in `trials`.
double chance_of_at_least(size_t events, size_t trials, double rate);
/// Clopper and Pearson's one-sided bound, with 95% confidence.
double upper_bound_on_rate(size_t events, size_t trials);
/// Their two-sided interval, with the same confidence.
std::pair<double, double> interval_of_rate(size_t events, size_t trials);

} // namespace tacit::base
