# Each dependency is asked for by its least version. scripts/install-deps.sh installs them all.
function(require found what package)
  if(NOT found)
    message(FATAL_ERROR "tacit needs ${what}: install ${package}. ${how_to_install}.")
  endif()
endfunction()

macro(require_module name module least package)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module}>=${least})
  require("${${name}_FOUND}" "${module} ${least} or later" ${package})
endmacro()

# Some packages accept only their own major version, so the version is compared here.
macro(require_package name least package)
  find_package(${name} QUIET CONFIG ${ARGN})
  if(NOT ${name}_FOUND OR ${name}_VERSION VERSION_LESS ${least})
    require(NO "${name} ${least} or later" ${package})
  endif()
endmacro()

find_package(PkgConfig QUIET)
require("${PKG_CONFIG_FOUND}" pkg-config pkgconf)
require_module(zstd libzstd 1.5 libzstd-dev)
require_module(zlib zlib 1.2 zlib1g-dev)
require_module(xxhash libxxhash 0.8 libxxhash-dev)
require_module(git2 libgit2 1.5 libgit2-dev)
require_module(hwy libhwy 1.0 libhwy-dev)
require_module(z3 z3 4.8.12 libz3-dev)
require_package(Boost 1.81 "libboost-json-dev, or libboost-json1.81-dev" COMPONENTS json)
require_package(CLI11 2.1 libcli11-dev)
require_package(fmt 9 libfmt-dev)
require_package(mimalloc 2.0 libmimalloc-dev)
find_package(Threads REQUIRED)
find_library(LIBLINEAR linear)
require("${LIBLINEAR}" LIBLINEAR liblinear-dev)

set(version ${TACIT_CLANG_VERSION})
file(GLOB clang_library ${LLVM_PREFIX}/lib/libclang-cpp.so.${version}*)
require("${clang_library}" "Clang's library" libclang-cpp${version}-dev)
list(GET clang_library 0 clang_library)
file(GLOB clang_archives ${LLVM_PREFIX}/lib/libclangDriver.a)
require("${clang_archives}" "Clang's archives" libclang-${version}-dev)
foreach(part Options Lex Basic)
  file(GLOB archive ${LLVM_PREFIX}/lib/libclang${part}.a)
  list(APPEND clang_archives ${archive})
endforeach()
file(GLOB libfuzzer ${CLANG_RESOURCES}/lib/linux/libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a
                    ${CLANG_RESOURCES}/lib/${CMAKE_SYSTEM_PROCESSOR}-*/libclang_rt.fuzzer_no_main.a)
require("${libfuzzer}" libFuzzer libclang-rt-${version}-dev)
set(LLVM_CONFIG ${LLVM_PREFIX}/bin/llvm-config)
add_library(clang_headers ALIAS clang_headers_${version})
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
