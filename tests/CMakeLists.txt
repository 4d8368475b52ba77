find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB units CONFIGURE_DEPENDS unit/*.cc)
add_executable(unit_tests ${units})
target_compile_options(unit_tests PRIVATE -O0)
target_compile_definitions(unit_tests PRIVATE TACIT_FORMATS="${CMAKE_CURRENT_SOURCE_DIR}/formats")
target_link_libraries(unit_tests PRIVATE GTest::gtest_main api_laws checker compare instrumenter_driver inference review)
add_dependencies(unit_tests tacit-supervisor)
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)

# The runtime stands in for some of the C library's functions, so its tests are a program of their own.
add_executable(reads_test reads_test.cc)
target_compile_options(reads_test PRIVATE -O0)
target_link_libraries(reads_test PRIVATE GTest::gtest_main tacit_runtime)
set_target_properties(reads_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
gtest_discover_tests(reads_test DISCOVERY_MODE PRE_TEST)

add_executable(planner_test planner_test.cc)
target_compile_options(planner_test PRIVATE -O0)
# LLVM's include folder may hold the cxxabi.h of libc++, which clashes with libstdc++.
target_compile_definitions(planner_test PRIVATE GTEST_HAS_CXXABI_H_=0)
target_link_libraries(planner_test PRIVATE
  GTest::gtest_main clang_libraries instrumenter_plan_${TACIT_CLANG_VERSION})
set_target_properties(planner_test PROPERTIES
  LOADS_CLANG ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
gtest_discover_tests(planner_test DISCOVERY_MODE PRE_TEST)

add_executable(prover-agrees prover_agrees.cc)
target_link_libraries(prover-agrees PRIVATE spec_file spec_logic trace)
set_target_properties(prover-agrees PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(fuzz)

file(GLOB scripts CONFIGURE_DEPENDS e2e/*.sh)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME e2e.${name} COMMAND bash ${script} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  set_tests_properties(e2e.${name} PROPERTIES TIMEOUT 600)
endforeach()
