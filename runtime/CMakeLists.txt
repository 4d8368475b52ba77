# The runtime goes into C programs, so it may not need the C++ library.
set(CMAKE_UNITY_BUILD OFF) # a static link takes from the archive only what the program lacks
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX /fuzz/server.cc$)
add_library(tacit_runtime_objects OBJECT ${sources})
add_library(tacit_fuzz_server STATIC fuzz/server.cc)
foreach(target tacit_runtime_objects tacit_fuzz_server)
  target_compile_options(${target} PRIVATE
    -O2 -fno-exceptions -fno-rtti -fno-builtin -fno-stack-protector -fno-sanitize=all)
endforeach()
set_target_properties(tacit_fuzz_server PROPERTIES
  OUTPUT_NAME tacit-fuzz ARCHIVE_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR})

add_library(tacit_runtime STATIC $<TARGET_OBJECTS:tacit_runtime_objects>)
add_library(tacit_runtime_shared SHARED $<TARGET_OBJECTS:tacit_runtime_objects>)
target_link_options(tacit_runtime_shared PRIVATE -nostdlib++ LINKER:-z,defs LINKER:-z,nodelete)
set_target_properties(tacit_runtime tacit_runtime_shared PROPERTIES
  OUTPUT_NAME tacit-runtime
  ARCHIVE_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR}
  LIBRARY_OUTPUT_DIRECTORY ${TACIT_LIBRARY_DIR})

foreach(header tacit.h tacit_catch2.h tacit_doctest.h tacit_gtest.h)
  configure_file(include/${header} ${TACIT_LIBRARY_DIR}/include/${header} COPYONLY)
endforeach()
