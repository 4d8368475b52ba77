# scripts/install-deps.sh names the Debian package of each.
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(git2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(z3 REQUIRED IMPORTED_TARGET z3)
find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(mimalloc REQUIRED)
find_package(Threads REQUIRED)
find_library(LIBLINEAR linear REQUIRED)

find_program(LLVM_CONFIG llvm-config-${TACIT_CLANG_VERSION})
if(LLVM_CONFIG)
  execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE LLVM_PREFIX
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
set(clang_library ${LLVM_PREFIX}/lib/libclang-cpp.so.${TACIT_CLANG_VERSION}.1)
set(clang_archives Driver Lex Basic)
list(TRANSFORM clang_archives REPLACE ".+" "${LLVM_PREFIX}/lib/libclang\\0.a")
foreach(needed ${LLVM_PREFIX}/include/llvm/Pass.h ${LLVM_PREFIX}/include/clang/AST/AST.h ${clang_library}
               ${clang_archives})
  if(NOT EXISTS ${needed})
    string(REPLACE "N" ${TACIT_CLANG_VERSION} packages "llvm-N-dev, libclang-N-dev and libclang-cppN-dev")
    message(FATAL_ERROR "tacit needs Clang's headers and libraries: install ${packages}. ${how_to_install}.")
  endif()
endforeach()
set(libfuzzer ${LLVM_PREFIX}/lib/clang/${TACIT_CLANG_VERSION}/lib/linux/libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a)
if(NOT EXISTS ${libfuzzer})
  message(FATAL_ERROR "tacit needs libFuzzer: install libclang-rt-${TACIT_CLANG_VERSION}-dev. ${how_to_install}.")
endif()
add_library(clang_headers INTERFACE)
target_include_directories(clang_headers SYSTEM INTERFACE ${LLVM_PREFIX}/include)
add_library(clang_libraries INTERFACE)
target_link_libraries(clang_libraries INTERFACE ${clang_library} ${LLVM_PREFIX}/lib/libLLVM.so)

# Clang's lexer and option table, from wherever costs least. Loading the libraries above takes longer
# than a small command, so a program gets only the parts that it uses, from the archives. One that
# sets LOADS_CLANG must not have a second copy, nor may the plugin, which uses its host's.
execute_process(COMMAND ${LLVM_CONFIG} --link-static --libfiles
                        option support targetparser windowsdriver frontendopenmp profiledata
                OUTPUT_VARIABLE llvm_archives COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives UNIX_COMMAND "${llvm_archives}")
add_library(clang_archives INTERFACE)
target_link_libraries(clang_archives INTERFACE
  ${clang_archives} ${llvm_archives} PkgConfig::zlib PkgConfig::zstd -Wl,--gc-sections)
add_library(clang_parts INTERFACE)
set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
set(loads_clang "$<BOOL:$<TARGET_PROPERTY:LOADS_CLANG>>")
target_link_libraries(clang_parts INTERFACE
  clang_headers "$<${is_program}:$<IF:${loads_clang},clang_libraries,clang_archives>>")
