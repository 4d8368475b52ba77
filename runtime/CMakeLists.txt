# The runtime goes into C programs, so it may not need the C++ library.
set(CMAKE_UNITY_BUILD OFF)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/runtime/((api|fuzz)/[a-z_]+|shared_only).cc$")
add_compile_options(-O2 -fno-exceptions -fno-rtti -fno-builtin -fno-stack-protector -fno-sanitize=all)

# The archives for one machine, in a folder of lib/tacit.
function(add_runtime suffix folder)
  add_library(tacit_runtime_objects${suffix} OBJECT ${sources})
  add_library(tacit_runtime${suffix} STATIC $<TARGET_OBJECTS:tacit_runtime_objects${suffix}>)
  add_library(tacit_fuzz_server${suffix} STATIC fuzz/call_log.cc fuzz/counters.cc fuzz/server.cc fuzz/target.cc)
  add_library(tacit_fuzz_main${suffix} STATIC fuzz/target_main.cc)
  target_compile_options(tacit_runtime_objects${suffix} PRIVATE ${ARGN})
  target_compile_options(tacit_fuzz_server${suffix} PRIVATE ${ARGN})
  target_compile_options(tacit_fuzz_main${suffix} PRIVATE ${ARGN})
  set_target_properties(tacit_runtime${suffix} PROPERTIES OUTPUT_NAME tacit-runtime)
  set_target_properties(tacit_fuzz_server${suffix} PROPERTIES OUTPUT_NAME tacit-fuzz)
  set_target_properties(tacit_fuzz_main${suffix} PROPERTIES OUTPUT_NAME tacit-fuzz-main)
  set(archives tacit_runtime${suffix} tacit_fuzz_server${suffix} tacit_fuzz_main${suffix})
  set_target_properties(${archives} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR}/${folder})
  install(TARGETS ${archives} DESTINATION lib/tacit/${folder})
endfunction()

add_runtime("" "")
# A driver for `--api` always gets the first, and the second unless it must keep another allocator.
add_library(tacit-api STATIC api/checked_heap.cc api/interpreter.cc api/notes.cc api/process_state.cc
                             api/sequence_server.cc)
add_library(tacit-api-malloc STATIC api/malloc.cc)
set_target_properties(tacit-api tacit-api-malloc PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR})
install(TARGETS tacit-api tacit-api-malloc DESTINATION lib/tacit)

add_library(tacit_runtime_shared SHARED shared_only.cc $<TARGET_OBJECTS:tacit_runtime_objects>)
target_link_options(tacit_runtime_shared PRIVATE -nostdlib++ LINKER:-z,defs LINKER:-z,nodelete)
set_target_properties(tacit_runtime_shared PROPERTIES
  OUTPUT_NAME tacit-runtime LIBRARY_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR})

set(for_aarch64 --target=aarch64-linux-gnu -mno-outline-atomics)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${for_aarch64} -include atomic -fsyntax-only -x c++ /dev/null
                RESULT_VARIABLE lacks_headers ERROR_QUIET)
if(NOT lacks_headers AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_runtime(_aarch64 aarch64 ${for_aarch64})
  set_target_properties(tacit_runtime_objects_aarch64 tacit_fuzz_server_aarch64 tacit_fuzz_main_aarch64 PROPERTIES
    EXPORT_COMPILE_COMMANDS OFF)
endif()

foreach(header tacit.h tacit_catch2.h tacit_doctest.h tacit_gtest.h)
  configure_file(include/${header} ${TACIT_LIBRARY_DIR}/include/${header} COPYONLY)
endforeach()
