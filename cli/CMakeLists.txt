add_library(tacit_installation STATIC installation.cc)
target_link_libraries(tacit_installation PUBLIC tacit_compiler)
target_compile_definitions(tacit_installation
  PUBLIC TACIT_VERSION="${PROJECT_VERSION}" TACIT_CLANG_VERSION="${TACIT_CLANG_VERSION}"
  PRIVATE TACIT_LLVM_PREFIX="${LLVM_PREFIX}")

function(add_compiler name is_cxx)
  add_executable(${name} tacit_cc.cc)
  target_compile_definitions(${name} PRIVATE TACIT_IS_CXX=${is_cxx})
  target_link_libraries(${name} PRIVATE tacit_installation)
  if(NOT is_sanitized)
    add_dependencies(${name} tacit_plugin tacit_runtime)
  endif()
endfunction()
add_compiler(tacit-cc 0)
add_compiler(tacit-c++ 1)

add_executable(tacit
  annotate.cc check.cc command_help.cc completion.cc console.cc diff.cc explain.cc export.cc
  infer.cc inputs.cc main.cc man_pages.cc points.cc progress.cc
  review.cc run.cc runs.cc show.cc summarize.cc why.cc)
target_link_libraries(tacit PRIVATE CLI11::CLI11 tacit_installation tacit_review)
# Inference makes many small allocations, which takes a fifth longer with the C library's malloc.
# A sanitizer needs to bring its own.
if(NOT is_sanitized)
  target_link_libraries(tacit PRIVATE mimalloc)
endif()
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O1)

add_executable(tacit-points tacit_points.cc)
target_link_libraries(tacit-points PRIVATE tacit_tooling)
add_executable(tacit-annotate tacit_annotate.cc)
target_link_libraries(tacit-annotate PRIVATE tacit_annotation)
set_target_properties(tacit-points tacit-annotate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR})
