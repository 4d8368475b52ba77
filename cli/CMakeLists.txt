function(add_compiler name clang)
  add_executable(${name} tacit_cc.cc)
  target_compile_definitions(${name} PRIVATE TACIT_COMPILER="${LLVM_PREFIX}/bin/${clang}")
  target_link_libraries(${name} PRIVATE tacit_compiler)
  add_dependencies(${name} tacit_plugin tacit_runtime)
endfunction()
add_compiler(tacit-cc clang)
add_compiler(tacit-c++ clang++)

add_executable(tacit annotate.cc check.cc console.cc diff.cc explain.cc export.cc infer.cc main.cc points.cc progress.cc
  review.cc run.cc runs.cc show.cc summarize.cc why.cc)
target_compile_definitions(tacit PRIVATE TACIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(tacit PRIVATE CLI11::CLI11 tacit_review)
# Inference makes many small allocations, which takes a fifth longer with the C library's malloc.
# A sanitizer needs to bring its own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_libraries(tacit PRIVATE mimalloc)
endif()
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O1)

add_executable(tacit-points tacit_points.cc)
target_link_libraries(tacit-points PRIVATE tacit_tooling)
add_executable(tacit-annotate tacit_annotate.cc)
target_link_libraries(tacit-annotate PRIVATE tacit_annotation)
set_target_properties(tacit-points tacit-annotate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR})
