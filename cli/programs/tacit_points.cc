// What `tacit points` runs: tacit-points BUILD PATTERN [FILE...]
#include "base/error.h"
#include "instrumenter/tooling/point_list.h"

int main(int argc, char** argv) {
  try {
    if (argc < 3) {
      throw tacit::base::Error("this program is run by 'tacit points'");
    }
    const std::filesystem::path library = std::filesystem::path(argv[0]).parent_path();
    const tacit::instrumenter::PointList list = tacit::instrumenter::list_points(
        argv[1], {argv + 3, argv + argc}, tacit::trace::NamePattern(argv[2]), library);
    fmt::print("{}", list.text);
    return list.is_complete ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "tacit: error: {}\n", error.what());
    return 2;
  }
}
