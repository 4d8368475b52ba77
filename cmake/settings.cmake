if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Most of a file's compile time goes to the libraries' headers, so a folder is compiled as one.
option(CMAKE_UNITY_BUILD "Compile each folder as one file" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
string(REGEX MATCH -fsanitize is_sanitized "${CMAKE_CXX_FLAGS}")

# The programs find the plugin, the runtime and the headers at ../lib/tacit from where they are.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(TACIT_LIBRARY_DIR ${PROJECT_BINARY_DIR}/lib/tacit)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

include_directories(${PROJECT_SOURCE_DIR})
# Clang 19 blames each caller of std::stable_sort for a deprecated call inside libstdc++ 12.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-deprecated-declarations
                    $<$<BOOL:${TACIT_WERROR}>:-Werror> $<$<BOOL:${TACIT_ASSERTIONS}>:-UNDEBUG>)
# An assertion names its file, but not the folder that tacit was built in.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_link_options(LINKER:--as-needed)
