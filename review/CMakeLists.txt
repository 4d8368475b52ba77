tacit_library(. PUBLIC checker inference)
set_source_files_properties(server.cc PROPERTIES COMPILE_OPTIONS -O1)

foreach(file app.js page.css page.html panels.js plots.js widgets.js)
  configure_file(page/${file} ${TACIT_LIBRARY_DIR}/page/${file} COPYONLY)
endforeach()
