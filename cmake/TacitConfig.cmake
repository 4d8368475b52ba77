# What find_package(Tacit) gives. docs/cmake.md describes it.
if(CMAKE_VERSION VERSION_LESS 3.18)
  set(Tacit_FOUND FALSE)
  set(Tacit_NOT_FOUND_MESSAGE "tacit needs CMake 3.18 or later")
  return()
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.18...3.25)

# Where /lib links to /usr/lib, this file may have been found through the link.
get_filename_component(Tacit_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(Tacit_PREFIX "${Tacit_PREFIX}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY TACIT_PREFIX "${Tacit_PREFIX}")

if(NOT TARGET Tacit::tacit)
  add_executable(Tacit::tacit IMPORTED GLOBAL)
  set_target_properties(Tacit::tacit PROPERTIES IMPORTED_LOCATION "${Tacit_PREFIX}/bin/tacit")

  add_library(Tacit::headers INTERFACE IMPORTED GLOBAL)
  target_include_directories(Tacit::headers INTERFACE "${Tacit_PREFIX}/lib/tacit/include")

  # Instrumented code refers to the runtime weakly, which alone would not link it in.
  add_library(Tacit::runtime STATIC IMPORTED GLOBAL)
  set_target_properties(Tacit::runtime PROPERTIES
    IMPORTED_LOCATION "${Tacit_PREFIX}/lib/tacit/libtacit-runtime.a"
    INTERFACE_LINK_OPTIONS "LINKER:--undefined=__tacit_attach_v1,--export-dynamic-symbol=__tacit_*")
endif()

# tacit_instrument(TARGET... [GTEST] [SETTINGS NAME=VALUE...])
function(tacit_instrument)
  cmake_parse_arguments(PARSE_ARGV 0 arg GTEST "" SETTINGS)
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tacit_instrument: name a target")
  endif()
  get_property(prefix GLOBAL PROPERTY TACIT_PREFIX)
  list(TRANSFORM arg_SETTINGS PREPEND --tacit- OUTPUT_VARIABLE flags)
  # The project's flags may be meant for GCC.
  list(APPEND flags -Wno-unknown-warning-option -Wno-ignored-optimization-argument)
  string(MD5 digest "${flags}")

  foreach(target IN LISTS arg_UNPARSED_ARGUMENTS)
    _tacit_resolve(target)
    get_target_property(type ${target} TYPE)
    set_target_properties(${target} PROPERTIES
      C_COMPILER_LAUNCHER "${prefix}/bin/tacit-cc;${flags};--tacit-instead-of"
      CXX_COMPILER_LAUNCHER "${prefix}/bin/tacit-c++;${flags};--tacit-instead-of"
      CXX_SCAN_FOR_MODULES OFF
      INTERPROCEDURAL_OPTIMIZATION OFF) # the project's linker may not read Clang's bitcode
    # Make does not rebuild for a new launcher, but does for a new definition.
    target_compile_definitions(${target} PRIVATE TACIT_SETTINGS_${digest})
    if(arg_GTEST)
      target_compile_options(${target} PRIVATE
        "$<$<COMPILE_LANGUAGE:CXX>:-include${prefix}/lib/tacit/include/tacit_gtest.h>")
    endif()

    # Each program that the code ends up in gets the runtime, unless tacit-cc links it anyway. The
    # properties are set directly, since a target may not mix the two forms of target_link_libraries.
    if(NOT "${CMAKE_C_COMPILER};${CMAKE_CXX_COMPILER}" MATCHES "tacit-c(c|\\+\\+)(;|$)")
      if(type STREQUAL "EXECUTABLE")
        set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Tacit::runtime)
      else()
        set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
          "$<BUILD_INTERFACE:$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:Tacit::runtime>>")
      endif()
    endif()
  endforeach()
endfunction()

# Follows an alias, and refuses a target that has nothing to compile.
function(_tacit_resolve variable)
  set(name ${${variable}})
  if(NOT TARGET ${name})
    message(FATAL_ERROR "tacit_instrument: there is no target ${name}")
  endif()
  get_target_property(type ${name} TYPE)
  get_target_property(is_imported ${name} IMPORTED)
  if(is_imported OR type MATCHES "INTERFACE_LIBRARY|UTILITY")
    message(FATAL_ERROR "tacit_instrument: ${name} compiles nothing; name a target that includes its headers")
  endif()
  get_target_property(aliased ${name} ALIASED_TARGET)
  if(aliased)
    set(${variable} ${aliased} PARENT_SCOPE)
  endif()
endfunction()

# tacit_add_tests(NAME NAME SPEC FILE COMMAND CMD... [STRICT] [WORKING_DIRECTORY FOLDER]
#                 [LEARN_OPTIONS FLAG...] [CHECK_OPTIONS FLAG...])
function(tacit_add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg STRICT "NAME;SPEC;WORKING_DIRECTORY" "COMMAND;LEARN_OPTIONS;CHECK_OPTIONS")
  if(NOT DEFINED arg_NAME OR NOT DEFINED arg_SPEC OR NOT DEFINED arg_COMMAND OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: tacit_add_tests(NAME name SPEC file COMMAND program [argument...])")
  endif()
  get_filename_component(spec "${arg_SPEC}" ABSOLUTE)
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  if(arg_STRICT)
    list(APPEND arg_CHECK_OPTIONS --strict)
  endif()
  list(POP_FRONT arg_COMMAND program)
  if(TARGET "${program}")
    set(program "$<TARGET_FILE:${program}>")
  endif()
  set(learn Tacit::tacit learn --diff ${arg_LEARN_OPTIONS} -o "${spec}" -- "${program}" ${arg_COMMAND})

  add_test(NAME ${arg_NAME}.check WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}"
           COMMAND Tacit::tacit check ${arg_CHECK_OPTIONS} "${spec}" -- "${program}" ${arg_COMMAND})
  # Learning runs only on request: a spec that was just learned from the tests cannot fail them.
  add_test(NAME ${arg_NAME}.learn CONFIGURATIONS Learn WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}" COMMAND ${learn})
  set_tests_properties(${arg_NAME}.check PROPERTIES LABELS tacit DEPENDS ${arg_NAME}.learn)
  set_tests_properties(${arg_NAME}.learn PROPERTIES LABELS tacit)
  add_custom_target(${arg_NAME}.learn COMMAND ${learn} WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}" USES_TERMINAL VERBATIM)
endfunction()

cmake_policy(POP)
