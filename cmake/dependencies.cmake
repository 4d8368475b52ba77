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
find_package(TBB REQUIRED)

find_program(LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE LLVM_PREFIX
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_library(clang_headers INTERFACE)
target_include_directories(clang_headers SYSTEM INTERFACE ${LLVM_PREFIX}/include)
add_library(clang_libraries INTERFACE)
target_link_libraries(clang_libraries INTERFACE ${LLVM_PREFIX}/lib/libclang-cpp.so.19.1
                      ${LLVM_PREFIX}/lib/libLLVM.so)
