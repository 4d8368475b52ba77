cmake_minimum_required(VERSION 3.25)

# The plugin runs inside Clang 19, so that is the compiler that every user of tacit has.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER clang++-19)
endif()
project(tacit VERSION 0.1.0 LANGUAGES CXX)

option(TACIT_TESTS "Build the tests and the benchmarks" OFF)
option(TACIT_WERROR "Treat warnings as errors" OFF)

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(trace)
add_subdirectory(runtime)
add_subdirectory(spec)
add_subdirectory(instrumenter)
add_subdirectory(inference)
add_subdirectory(checker)
add_subdirectory(review)
add_subdirectory(cli)

if(TACIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
