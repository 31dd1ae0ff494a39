# Nearly every source reads these headers, which takes about a second each time. The portable build
# goes without, since its compiler cache cannot store the result.
foreach(target collectors exporter)
  target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <functional> <map> <memory>
                            <mutex> <optional> <set> <span> <string> <thread> <vector>
                            <fmt/format.h> <tl/expected.hpp>)
endforeach()
# A precompiled header holds for one level of optimisation only.
set_source_files_properties(${hot_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
