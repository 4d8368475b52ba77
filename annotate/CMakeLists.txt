tacit_library(. PUBLIC instrumenter_tooling spec_logic spec_match PRIVATE review PkgConfig::git2)
