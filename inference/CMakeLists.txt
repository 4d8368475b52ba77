file(GLOB families CONFIGURE_DEPENDS families/*.cc)
add_library(tacit_inference STATIC ${families}
  builds.cc counterexamples.cc disagreements.cc evidence.cc families.cc folding.cc hull.cc infer.cc
  kept_lines.cc numbers.cc oracle.cc outcomes.cc packed_rows.cc premises.cc redundancy.cc
  row_keeper.cc samples.cc search.cc sieve.cc summaries.cc summary_file.cc support.cc terms.cc
  view.cc)
target_link_libraries(tacit_inference PUBLIC tacit_spec)
