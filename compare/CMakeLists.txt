tacit_library(engine PUBLIC spec_match trace)
tacit_library(report PUBLIC compare_engine checker)
tacit_library(. PUBLIC compare_report)
