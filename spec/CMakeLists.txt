tacit_library(expr PUBLIC trace_model)
tacit_library(logic PUBLIC spec_expr PRIVATE PkgConfig::z3)
tacit_library(file PUBLIC spec_expr trace_daikon)
tacit_library(match PUBLIC spec_file)
