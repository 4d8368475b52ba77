# The compiler wrapper and the plugin link only the first two, which keeps them quick to start.
add_library(tacit_text STATIC files.cc limits.cc text.cc)
target_link_libraries(tacit_text PUBLIC fmt::fmt PRIVATE PkgConfig::xxhash)

add_library(tacit_schema STATIC compression.cc name_pattern.cc point.cc schema.cc)
target_link_libraries(tacit_schema PUBLIC tacit_text Boost::json PRIVATE PkgConfig::zstd)

add_library(tacit_trace STATIC
  block.cc call_order.cc child.cc collector.cc coverage.cc csv_cells.cc csv_reader.cc
  daikon_declarations.cc daikon_reader.cc daikon_writer.cc decoder.cc event_log.cc folder.cc
  json_text.cc kernels.cc line_reader.cc parallel.cc raw_rows.cc run.cc shared_session.cc
  sources.cc trace_file.cc)
target_link_libraries(tacit_trace PUBLIC tacit_schema PRIVATE PkgConfig::hwy PkgConfig::zlib TBB::tbb)
