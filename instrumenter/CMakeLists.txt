add_library(tacit_compiler STATIC compiler_command.cc settings.cc)
target_link_libraries(tacit_compiler PUBLIC tacit_text)

add_library(tacit_planner STATIC
  body_facts.cc comparability.cc conditions.cc lengths.cc library_types.cc naming.cc outline.cc
  paths.cc planner.cc pointers.cc type_layout.cc)
target_link_libraries(tacit_planner PUBLIC clang_headers tacit_compiler tacit_schema)

# Clang's own symbols come from the compiler that loads the plugin.
add_library(tacit_plugin MODULE
  attachment.cc check_code.cc check_reads.cc checks.cc enforced.cc exits.cc frame.cc guard.cc
  lowering.cc marks.cc plugin.cc probes.cc stack_paint.cc)
target_link_libraries(tacit_plugin PRIVATE tacit_planner tacit_spec)
set_target_properties(tacit_plugin PROPERTIES
  PREFIX "" OUTPUT_NAME tacit-plugin LIBRARY_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR})

add_library(tacit_tooling STATIC function_text.cc point_list.cc tooling.cc)
target_compile_definitions(tacit_tooling PRIVATE
  TACIT_CLANG="${LLVM_PREFIX}/bin/clang" TACIT_CLANG_RESOURCES="${LLVM_PREFIX}/lib/clang/${TACIT_CLANG_VERSION}")
target_link_libraries(tacit_tooling PUBLIC tacit_planner clang_libraries)

# Clang's headers take longer to compile than this code takes to run.
target_compile_options(tacit_planner PRIVATE -O1)
target_compile_options(tacit_plugin PRIVATE -O1)
target_compile_options(tacit_tooling PRIVATE -O1)

configure_file(cache_stamp.h.in ${TACIT_LIBRARY_DIR}/cache_stamp.h COPYONLY)
