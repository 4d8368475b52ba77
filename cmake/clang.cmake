# The plugin runs inside one version of Clang, and the runtime uses Clang's calling conventions. So
# that compiler, which every user of tacit has, also builds it.
set(TACIT_CLANG_VERSION 19)
set(how_to_install "On Debian 12, scripts/install-deps.sh installs all that is needed")

if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(TACIT_CLANGXX clang++-${TACIT_CLANG_VERSION})
  if(NOT TACIT_CLANGXX)
    message(FATAL_ERROR "tacit needs Clang ${TACIT_CLANG_VERSION}, and there is no "
            "clang++-${TACIT_CLANG_VERSION}: install clang-${TACIT_CLANG_VERSION}. ${how_to_install}.")
  endif()
  set(CMAKE_CXX_COMPILER ${TACIT_CLANGXX})
endif()

function(require_matching_compiler)
  set(compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
  if(NOT compiler MATCHES "^Clang ${TACIT_CLANG_VERSION}\\.")
    message(FATAL_ERROR "tacit needs Clang ${TACIT_CLANG_VERSION}, and ${CMAKE_CXX_COMPILER} is ${compiler}: "
            "install clang-${TACIT_CLANG_VERSION}, unset CXX, and use a new build folder. ${how_to_install}.")
  endif()
endfunction()
