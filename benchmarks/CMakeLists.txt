add_executable(daikon-coverage daikon_coverage.cc daikon_lines.cc)
target_link_libraries(daikon-coverage PRIVATE checker inference)
set_target_properties(daikon-coverage PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(weigh-lines weigh_lines.cc line_breaks.cc)
target_link_libraries(weigh-lines PRIVATE inference)
set_target_properties(weigh-lines PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(seek-calls seek_calls.cc)
target_link_libraries(seek-calls PRIVATE api)
set_target_properties(seek-calls PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
