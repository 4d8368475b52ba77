tacit_library(engine PUBLIC base)
tacit_library(. PUBLIC compare fuzz_engine triage)
