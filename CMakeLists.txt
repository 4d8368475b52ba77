cmake_minimum_required(VERSION 3.25)

include(cmake/clang.cmake)
project(tacit VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Learns what always holds in a C or C++ program, and enforces it in tests")
find_clangs()

option(TACIT_TESTS "Build the tests and the benchmarks" OFF)
option(TACIT_ASSERTIONS "Check the assertions in tacit's own code" ${TACIT_TESTS})
option(TACIT_WERROR "Treat warnings as errors" OFF)

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)
include(cmake/libraries.cmake)

foreach(folder base trace spec analysis runtime instrumenter inference checker compare triage fuzz api mutate review annotate cli)
  add_subdirectory(${folder})
endforeach()

include(cmake/install.cmake)

if(TACIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
