tacit_library(driver PUBLIC trace_model PRIVATE clang_parts)
tacit_library(plan PUBLIC clang_headers instrumenter_driver trace_model)
tacit_library(lower PUBLIC instrumenter_plan)
tacit_library(enforce PUBLIC instrumenter_lower spec_logic spec_match)
tacit_library(tooling PUBLIC clang_libraries instrumenter_plan)
target_compile_definitions(instrumenter_tooling PRIVATE
  TACIT_CLANG="${LLVM_PREFIX}/bin/clang" TACIT_CLANG_RESOURCES="${LLVM_PREFIX}/lib/clang/${TACIT_CLANG_VERSION}")

# Clang's own symbols come from the compiler that loads the plugin.
add_library(tacit_plugin MODULE lowering.cc pipeline.cc plugin.cc)
target_link_libraries(tacit_plugin PRIVATE instrumenter_enforce)
set_target_properties(tacit_plugin PROPERTIES
  PREFIX "" OUTPUT_NAME tacit-plugin LIBRARY_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR})

# Clang's headers take longer to compile than this code takes to run.
foreach(target instrumenter_plan instrumenter_lower instrumenter_enforce instrumenter_tooling tacit_plugin)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endforeach()

configure_file(driver/cache_stamp.h.in ${TACIT_LIBRARY_DIR}/cache_stamp.h COPYONLY)
