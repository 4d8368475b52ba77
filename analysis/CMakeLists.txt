tacit_library(. PUBLIC spec_file spec_logic)
