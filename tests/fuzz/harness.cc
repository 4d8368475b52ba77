#include "tests/fuzz/harness.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "checker/checker.h"
#include "inference/evidence/summary_file.h"
#include "inference/infer.h"
#include "spec/file/spec_file.h"
#include "trace/daikon/writer.h"
#include "trace/sources.h"

#include <fstream>

#include <unistd.h>

namespace tacit {

using namespace checker;

void with_file(std::string_view name, std::string_view input,
               const std::function<void(const std::filesystem::path&)>& use) {
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("tacit-fuzz-{}-{}", getpid(), name);
  std::ofstream(path) << input;
  try {
    use(path);
  } catch (const Error& error) {
    expect(std::string_view(error.what()).starts_with(path.string()),
           fmt::format("an error names its file: {}", error.what()));
  }
  std::filesystem::remove(path);
}

void expect(bool holds, std::string_view promise) {
  if (!holds) {
    fmt::print(stderr, "broken promise: {}\n", promise);
    std::abort();
  }
}

bool goes_deep(std::string_view input) {
  constexpr uint64_t one_in = 16;
  return hash_text(input) % one_in == 0;
}

Spec infer_and_reread(const Evidence& evidence) {
  return parse_spec(print_spec(infer(evidence, {}).spec), "the inferred spec");
}

void use_trace(std::string_view name, std::string_view input) {
  with_file(name, input, [&](const std::filesystem::path& path) {
    const Sources sources({path});
    Evidence evidence;
    sources.read_all(evidence.consumer());
    if (!goes_deep(input) || evidence.runs().empty()) {
      return;
    }
    const Spec spec = infer_and_reread(evidence);
    Checker checker(spec, /*strict=*/true);
    sources.read_all(to_both(checker.consumer(), to_dtrace([](const Run&, const Dtrace& dtrace) {
                               dtrace([](std::string_view) {});
                             })));
    const Report report = checker.report();
    expect(report.runs_with(checker::Verdict::violation) == 0,
           "training runs pass their spec: " + print_report(report, {}));
  });
}

} // namespace tacit

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  [[maybe_unused]] static const bool is_serial = (tacit::base::limit_threads(1), true);
  fuzz({data, size});
  return 0;
}
