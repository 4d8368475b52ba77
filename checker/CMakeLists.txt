add_library(tacit_checker STATIC
  checker.cc claims.cc divergence.cc interfaces.cc outcome.cc report_json.cc report_junit.cc
  report_text.cc sample_values.cc spec_diff.cc trace_diff.cc why.cc)
target_link_libraries(tacit_checker PUBLIC tacit_spec)
