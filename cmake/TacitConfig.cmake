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
endif()

# tacit_instrument(TARGET... [GTEST] [SETTINGS NAME=VALUE...])
function(tacit_instrument)
  cmake_parse_arguments(PARSE_ARGV 0 arg GTEST "" SETTINGS)
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tacit_instrument: name a target")
  endif()
  get_property(prefix GLOBAL PROPERTY TACIT_PREFIX)
  # The project's flags may be meant for GCC.
  set(flags -Wno-unknown-warning-option -Wno-ignored-optimization-argument)
  set(has_checks FALSE)
  foreach(setting IN LISTS arg_SETTINGS)
    if(setting MATCHES "^(config|enforce)=(.*)")
      get_filename_component(file "${CMAKE_MATCH_2}" ABSOLUTE)
      set(setting "${CMAKE_MATCH_1}=${file}")
    endif()
    if(setting MATCHES "^enforce=")
      set(has_checks TRUE)
    endif()
    list(APPEND flags "--tacit-${setting}")
  endforeach()
  set(cxx_flags ${flags})
  if(arg_GTEST)
    list(APPEND cxx_flags -include tacit_gtest.h)
  endif()
  string(MD5 digest "${cxx_flags}")

  foreach(target IN LISTS arg_UNPARSED_ARGUMENTS)
    _tacit_resolve(target)
    set_target_properties(${target} PROPERTIES
      C_COMPILER_LAUNCHER "${prefix}/bin/tacit-cc;${flags};--tacit-instead-of"
      CXX_COMPILER_LAUNCHER "${prefix}/bin/tacit-c++;${cxx_flags};--tacit-instead-of"
      CXX_SCAN_FOR_MODULES OFF)
    # Make does not rebuild for a new launcher, but does for a new definition.
    target_compile_definitions(${target} PRIVATE TACIT_SETTINGS_${digest})
    if(NOT "${CMAKE_C_COMPILER};${CMAKE_CXX_COMPILER}" MATCHES "tacit-c(c|\\+\\+)(;|$)")
      _tacit_link(${target} "${prefix}/lib/tacit" ${has_checks})
    endif()
  endforeach()
endfunction()

# Does what tacit-cc would when linking. A library's probes load the runtime when they need it. The
# properties are set directly, since a target may not mix the two forms of target_link_libraries.
function(_tacit_link target folder has_checks)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES "${folder}/libtacit-runtime.a")
    target_link_options(${target} PRIVATE
      LINKER:--undefined=__tacit_attach_v2 LINKER:--export-dynamic-symbol=__tacit_*)
  elseif(type MATCHES "SHARED|MODULE")
    # A library that uses nothing else of libc's must still be initialised after it.
    target_link_options(${target} PRIVATE LINKER:--push-state,--no-as-needed,-lc,--pop-state)
  endif()
  if(has_checks AND NOT type STREQUAL "EXECUTABLE")
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES "${folder}/libtacit-runtime.so")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${folder}/libtacit-runtime.so")
  endif()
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
