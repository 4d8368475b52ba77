add_library(tacit_spec STATIC
  binder.cc evaluator.cc expr.cc parser.cc printer.cc prover.cc sequence_forms.cc spec.cc
  spec_reader.cc spec_writer.cc)
target_link_libraries(tacit_spec PUBLIC tacit_trace PRIVATE PkgConfig::z3)
