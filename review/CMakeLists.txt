tacit_library(. PUBLIC checker inference)
set_source_files_properties(server.cc PROPERTIES COMPILE_OPTIONS -O1)

file(GLOB page RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/page CONFIGURE_DEPENDS page/*.js page/page.*)
foreach(file ${page})
  configure_file(page/${file} ${TACIT_LIBRARY_DIR}/page/${file} COPYONLY)
endforeach()
