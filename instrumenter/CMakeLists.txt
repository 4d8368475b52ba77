tacit_library(driver SEPARATE PUBLIC trace_api trace_model PRIVATE clang_parts)

# Clang's headers take longer to compile than this code takes to run.
add_compile_options($<$<NOT:$<CONFIG:Debug>>:-O1>)
set_source_files_properties(lower/marks.cc lower/mutant_marks.cc plugin.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_custom_target(tacit_plugins)
foreach(version ${plugin_versions})
  set(plugin tacit-plugin-${version})
  tacit_library(plan SUFFIX _${version} PUBLIC clang_headers_${version} instrumenter_driver spec_expr)
  tacit_library(lower SUFFIX _${version} PUBLIC instrumenter_plan_${version})
  tacit_library(observe SUFFIX _${version} PUBLIC instrumenter_lower_${version})
  tacit_library(api SUFFIX _${version} PUBLIC instrumenter_observe_${version})
  tacit_library(enforce SUFFIX _${version} PUBLIC instrumenter_lower_${version} spec_logic spec_match)
  # Clang's own symbols come from the compiler that loads the plugin, so the parts of base that use
  # them are compiled again for it.
  add_library(${plugin} MODULE lowering.cc pipeline.cc plugin.cc ../base/nearest.cc ../base/tokens.cc)
  target_link_libraries(${plugin} PRIVATE instrumenter_api_${version} instrumenter_enforce_${version})
  set_target_properties(${plugin} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR})
  add_dependencies(tacit_plugins ${plugin})
  install(TARGETS ${plugin} DESTINATION lib/tacit)
  if(NOT version EQUAL TACIT_CLANG_VERSION)
    set_target_properties(${plugin} instrumenter_plan_${version} instrumenter_lower_${version}
                          instrumenter_enforce_${version} instrumenter_observe_${version}
                          instrumenter_api_${version} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()
set_source_files_properties(../base/nearest.cc ../base/tokens.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

configure_file(driver/cache_stamp.h.in ${TACIT_LIBRARY_DIR}/cache_stamp.h COPYONLY)
file(CREATE_LINK tacit-plugin-${TACIT_CLANG_VERSION}.so ${TACIT_LIBRARY_DIR}/tacit-plugin.so SYMBOLIC)

tacit_library(tooling PUBLIC clang_libraries instrumenter_plan_${TACIT_CLANG_VERSION})
target_compile_definitions(instrumenter_tooling PRIVATE
  TACIT_CLANG="${LLVM_PREFIX}/bin/clang" TACIT_CLANG_RESOURCES="${CLANG_RESOURCES}")
