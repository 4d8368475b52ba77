tacit_library(. PUBLIC checker)
