add_library(tacit_spec STATIC
  binder.cc binomial.cc call_forms.cc evaluator.cc expr.cc inheritance.cc linear_scan.cc
  matching.cc parser.cc printer.cc profile.cc prover.cc relations.cc renaming.cc sequence_forms.cc
  spec.cc spec_daikon.cc spec_json.cc spec_reader.cc spec_writer.cc stand_in.cc steadiness.cc)
target_link_libraries(tacit_spec PUBLIC tacit_trace PRIVATE PkgConfig::z3)
