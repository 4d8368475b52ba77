add_library(tacit_review STATIC
  decisions.cc page.cc plot.cc sample_store.cc server.cc session.cc source_files.cc
  runs/explain.cc runs/reduce.cc runs/subsets.cc runs/survey.cc runs/tables.cc)
target_link_libraries(tacit_review PUBLIC tacit_checker tacit_inference)
set_source_files_properties(server.cc PROPERTIES COMPILE_OPTIONS -O1)

foreach(file app.js page.css page.html panels.js plots.js widgets.js)
  configure_file(page/${file} ${TACIT_LIBRARY_DIR}/page/${file} COPYONLY)
endforeach()

add_library(tacit_annotation STATIC
  annotate/acsl.cc annotate/annotate.cc annotate/asserts.cc annotate/c_expression.cc
  annotate/edits.cc annotate/patch.cc)
target_link_libraries(tacit_annotation PUBLIC tacit_review tacit_tooling PRIVATE PkgConfig::git2)
