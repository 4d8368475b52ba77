tacit_library(report PUBLIC analysis spec_match)
tacit_library(diff PUBLIC analysis spec_match trace)
tacit_library(. PUBLIC checker_diff checker_report inference)
