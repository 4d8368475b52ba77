# A program loads only the shared libraries of the parts that it uses, so tacit-cc starts quickly.
tacit_library(. SEPARATE PUBLIC Boost::json fmt::fmt
              PRIVATE clang_parts PkgConfig::hwy PkgConfig::xxhash PkgConfig::zlib PkgConfig::zstd Threads::Threads)
