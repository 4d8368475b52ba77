tacit_library(. PUBLIC checker inference PRIVATE ${LIBLINEAR})
