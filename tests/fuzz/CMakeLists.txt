# scripts/fuzz.sh builds everything with the sanitizers. An ordinary build has no time for that, so
# it compiles only the parsers again, and those objects take the place of the libraries' own.
set(sanitize -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
add_library(fuzz_harness OBJECT harness.cc)
target_link_libraries(fuzz_harness PUBLIC checker compare_verdict instrumenter_driver inference)
target_compile_definitions(fuzz_harness PUBLIC TACIT_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
target_link_options(fuzz_harness PUBLIC ${sanitize} -fsanitize=fuzzer)
if(NOT is_sanitized)
  set(parsers
    api/model/recording.cc trace/api/unit.cc
    compare/observe/log_file.cc compare/observe/observation.cc compare/verdict/baseline.cc compare/verdict/values.cc
    trace/model/entities.cc
    fuzz/dictionary.cc inference/evidence/summary_file.cc instrumenter/driver/compiler_command.cc instrumenter/driver/pattern_forms.cc
    instrumenter/driver/settings.cc
    spec/expr/law.cc spec/expr/parser.cc analysis/profile.cc spec/file/reader.cc trace/csv/cells.cc trace/csv/reader.cc
    trace/daikon/declarations.cc trace/daikon/reader.cc trace/native/decoder.cc base/line_reader.cc
    trace/native/raw_rows.cc trace/model/schema.cc trace/native/trace_file.cc)
  list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
  add_library(fuzz_parsers OBJECT ${parsers})
  target_link_libraries(fuzz_parsers PRIVATE trace)
  target_compile_options(fuzz_parsers PRIVATE -O0 ${sanitize})
  set_target_properties(fuzz_parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
  target_link_libraries(fuzz_harness INTERFACE $<TARGET_OBJECTS:fuzz_parsers>)
  target_link_options(fuzz_harness INTERFACE LINKER:--allow-multiple-definition) # the first counts
  add_dependencies(fuzz_harness fuzz_parsers)
endif()
add_library(fuzz_mutation OBJECT mutation.cc)

add_custom_target(fuzzers)
foreach(name baseline calls config csv daikon dictionary law log profile spec summary trace)
  add_executable(fuzz_${name} fuzz_${name}.cc)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_harness)
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(fuzzers fuzz_${name})
  add_test(NAME fuzz.${name}
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${CMAKE_CURRENT_BINARY_DIR} ${name}
                   -seed=1 -runs=2000 -reload=0)
endforeach()
target_link_libraries(fuzz_calls PRIVATE api_model)
target_link_libraries(fuzz_dictionary PRIVATE fuzz)
foreach(name baseline profile summary trace)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_mutation)
endforeach()
