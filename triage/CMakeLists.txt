tacit_library(. PUBLIC checker inference)
