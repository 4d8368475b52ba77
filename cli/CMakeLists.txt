tacit_library(. PUBLIC instrumenter_driver)
target_compile_definitions(cli
  PUBLIC TACIT_VERSION="${PROJECT_VERSION}"
  PRIVATE TACIT_CLANG_VERSION=${TACIT_CLANG_VERSION} TACIT_LLVM_PREFIX="${LLVM_PREFIX}")

function(add_compiler name is_cxx)
  add_executable(${name} programs/tacit_cc.cc)
  target_compile_definitions(${name} PRIVATE TACIT_IS_CXX=${is_cxx})
  target_link_libraries(${name} PRIVATE cli)
  # Relocating Clang's option table would take longer than all else that the program does.
  target_link_options(${name} PRIVATE -no-pie)
  if(NOT is_sanitized)
    add_dependencies(${name} tacit_plugins tacit_runtime)
  endif()
endfunction()
add_compiler(tacit-cc 0)
add_compiler(tacit-c++ 1)

tacit_library(help PUBLIC cli)
tacit_library(commands PUBLIC api_laws cli fuzz mutate review triage)
add_executable(tacit programs/tacit.cc)
target_link_libraries(tacit PRIVATE CLI11::CLI11 cli_commands cli_help)
# Inference makes many small allocations, which takes a fifth longer with the C library's malloc.
# A sanitizer needs to bring its own.
if(NOT is_sanitized)
  target_sources(tacit PRIVATE programs/allocation.cc)
  target_link_libraries(tacit PRIVATE mimalloc)
endif()
set_source_files_properties(programs/tacit.cc PROPERTIES COMPILE_OPTIONS -O1)

add_executable(tacit-points programs/tacit_points.cc)
target_link_libraries(tacit-points PRIVATE instrumenter_tooling)
add_executable(tacit-annotate programs/tacit_annotate.cc)
target_link_libraries(tacit-annotate PRIVATE annotate review)
set_target_properties(tacit-points tacit-annotate PROPERTIES
  LOADS_CLANG ON RUNTIME_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR})

add_executable(tacit-fuzzer programs/tacit_fuzzer.cc)
target_link_libraries(tacit-fuzzer PRIVATE fuzz_engine ${libfuzzer})
set_target_properties(tacit-fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR})

# It starts once for each sandbox, and loading the C++ library would take longer than its work.
add_executable(tacit-supervisor programs/tacit_supervisor.cc ../base/spawn.cc)
target_compile_options(tacit-supervisor PRIVATE -fno-sanitize=all)
target_link_options(tacit-supervisor PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc)
set_target_properties(tacit-supervisor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR})
add_dependencies(tacit tacit-supervisor)
