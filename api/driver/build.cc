#include "api/driver/build.h"

#include "abi/interpreter.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"

#include <algorithm>
#include <ranges>

#include <unistd.h>

namespace tacit::api {
namespace {

namespace fs = std::filesystem;

const trace::ApiUnit* client_of(const TestProgram& program, const Interface& interface) {
  const auto size_of = [&](const trace::ApiUnit& unit) {
    return unit.is_cxx == interface.is_cxx ? unit.operations.size() : 0;
  };
  const auto found = std::ranges::max_element(program.units, {}, size_of);
  return found == program.units.end() || size_of(*found) == 0 ? nullptr : &*found;
}

/// Chooses the test program that contains the most public functions.
const TestProgram& choose_program(const Recording& recording, const Interface& interface) {
  std::set<uint64_t> offered;
  std::ranges::transform(interface.operations, std::inserter(offered, offered.end()),
                         &Operation::id);
  const TestProgram* best = nullptr;
  size_t most = 0;
  for (const TestProgram& program : recording.programs) {
    std::set<uint64_t> defined;
    for (const trace::ApiUnit& unit : program.units) {
      for (const trace::ApiDefinition& each : unit.definitions) {
        defined.insert(offered.contains(each.id) ? each.id : 0);
      }
    }
    if (!program.link.words.empty() && client_of(program, interface) != nullptr &&
        defined.size() > most) {
      best = &program;
      most = defined.size();
    }
  }
  if (best == nullptr) {
    throw base::Error("no test program was linked by tacit-cc or tacit-c++ with --tacit-fuzz, so "
                      "none can be linked again with new calls");
  }
  return *best;
}

/// The folders where a script around the tests may have looked for shared libraries.
std::string library_path_of(const trace::BuildCommand& link) {
  std::vector<std::string> folders;
  for (const std::string& word : link.words) {
    if (word.starts_with("-L")) {
      folders.push_back(fs::path(link.folder) / word.substr(2));
    } else if (!word.starts_with('-') && word.find(".so") != std::string::npos) {
      folders.push_back((fs::path(link.folder) / word).parent_path());
    }
  }
  if (const char* more = std::getenv("LD_LIBRARY_PATH")) {
    folders.emplace_back(more);
  }
  return base::join(folders, ":");
}

std::string first_lines_of(std::string_view text) {
  constexpr size_t shown = 8;
  std::string lines;
  for (const std::string_view line :
       base::split(base::trim(text), '\n') | std::views::take(shown)) {
    lines += "\n  " + base::printable(line.substr(0, 300));
  }
  return lines;
}

} // namespace

Build::Build(const Recording& recording, const Interface& interface, BuildSettings settings)
    : settings_(std::move(settings)), is_cxx_(interface.is_cxx) {
  const TestProgram& program = choose_program(recording, interface);
  link_ = program.link;
  compile_ = client_of(program, interface)->command;
  for (const std::string& word : link_.words) {
    if (word.starts_with("-fsanitize=") && word != "-fsanitize=undefined" &&
        std::ranges::none_of(
            link_.words, [](auto& each) { return each.starts_with("-fno-sanitize=address"); })) {
      throw base::Error("the tests were linked with {}, and --api checks the heap itself; build "
                        "them without that",
                        base::printable(word));
    }
  }
  for (const auto& [path, header] : interface.includes) {
    compile_.words.push_back("-I" + header.folder);
  }
}

std::string Build::path_of(const std::string& name) const {
  return scratch_.path() / name;
}

std::string Build::run_compiler(const std::string& folder, Words words) const {
  words[0] = settings_.programs / words[0];
  const base::Descriptor errors = base::make_buffer();
  const base::Confined compiler({.program = words[0],
                                 .command = words,
                                 .environment = settings_.launch.environment,
                                 .folder = folder,
                                 .shared_folders = {scratch_.path()},
                                 .is_unconfined = settings_.launch.is_unconfined},
                                {{errors.get(), STDERR_FILENO}});
  const std::optional<base::ExitStatus> status = compiler.wait(std::chrono::milliseconds(-1));
  return status && status->succeeded() ? "" : base::empty_buffer(errors) + "\n";
}

std::string Build::compile(const std::string& name, const std::string& source, Words flags) {
  const std::string file = path_of(name + (is_cxx_ ? ".cc" : ".c"));
  base::replace_file(file, source);
  Words words{is_cxx_ ? "tacit-c++" : "tacit-cc"};
  words.insert(words.end(), compile_.words.begin(), compile_.words.end());
  words.insert(words.end(), flags.begin(), flags.end());
  words.insert(words.end(), {"--tacit-exclude-file=" + file, "-O0", "-g0", "-w", "-ferror-limit=0",
                             "-fno-color-diagnostics", "-c", file, "-o", path_of(name + ".o")});
  return run_compiler(compile_.folder, words);
}

std::string Build::link(const std::string& name, Words inputs) {
  Words words = link_.words;
  words.insert(words.begin() + 1, inputs.begin(), inputs.end());
  // The tests may have a malloc of their own, or the definitions of a library that is one header.
  words.insert(words.end(), {"-Wl,--allow-multiple-definition", "-w", "-o", path_of(name)});
  return run_compiler(link_.folder, words);
}

std::string Build::link_driver(const std::string& stubs, bool allows_undefined) {
  const auto whole = [&](const char* archive) {
    return Words{"-Wl,--whole-archive", settings_.library / archive, "-Wl,--no-whole-archive"};
  };
  driver_inputs_ = whole("libtacit-api.a");
  driver_inputs_.push_back(path_of("stubs.o"));
  has_undefined_ = allows_undefined;
  if (allows_undefined) {
    driver_inputs_.emplace_back("-Wl,--unresolved-symbols=ignore-all");
  }
  Words inputs = whole("libtacit-api-malloc.a");

  inputs.insert(inputs.end(), driver_inputs_.begin(), driver_inputs_.end());
  const std::string errors = compile("stubs", stubs, {});
  return errors.empty() ? link("driver", inputs) : errors;
}

std::string Build::link_recordable_driver() {
  return link("recordable", driver_inputs_);
}

std::string Build::link_test(const std::string& source) {
  base::replace_file(path_of("entry.h"), fmt::format("{}int __tacit_api_main(void);\n"
                                                     "#define main __tacit_api_main\n",
                                                     is_cxx_ ? "extern \"C\" " : ""));
  const std::string errors = compile("test", source, {"-include", path_of("entry.h")});
  return errors.empty() ? link("test", {path_of("test.o")}) : errors;
}

std::vector<trace::ApiDefinition> Build::functions_of_driver() const {
  base::Launch launch = driver();
  launch.environment.push_back(fmt::format("{}={}", abi::role_variable, abi::describing_role));
  const base::Descriptor output = base::make_buffer();
  base::Confined(launch, {{output.get(), abi::exchange_descriptor}}).wait(std::chrono::minutes(1));
  std::vector<trace::ApiDefinition> functions;
  for (trace::ApiUnit& unit : parse_units(base::empty_buffer(output))) {
    std::ranges::move(unit.definitions, std::back_inserter(functions));
  }
  return functions;
}

base::Launch Build::launch_of(const std::string& name) const {
  base::Launch launch = settings_.launch;
  launch.program = path_of(name);
  launch.command = {name};
  launch.folder = path_of("work");
  fs::create_directories(launch.folder);
  // A test must not depend on the environment, nor quote a secret from it.
  std::erase_if(launch.environment,
                [](const std::string& each) { return !each.starts_with("TMPDIR="); });
  launch.environment.push_back("LD_LIBRARY_PATH=" + library_path_of(link_));
  if (!has_undefined_) { // restoring the variables would undo a lazy binding
    launch.environment.emplace_back("LD_BIND_NOW=1");
  }
  return launch;
}

void link_drivers(Interface& interface, const Stubs& stubs, std::span<Build* const> builds) {
  for (bool allows_undefined = false;;) {
    const std::string source = stubs.source();
    std::vector<std::string> errors(builds.size());
    base::parallel_for(builds.size(), [&](size_t i) {
      errors[i] = builds[i]->link_driver(source, allows_undefined);
    });
    const std::string all = base::join(errors, "");
    const bool is_of_linker = all.find("linker command failed") != std::string::npos;
    size_t dropped = 0;
    for (const size_t index : Stubs::blamed_by(all)) {
      if (index < interface.operations.size() && interface.operations[index].obstacle.empty()) {
        interface.operations[index].obstacle =
            is_of_linker ? "the test program does not link it" : "a call of it does not compile";
        ++dropped;
      }
    }
    // A symbol that only an inline function needs is blamed on no stub. It fails when it is called.
    if (all.empty()) {
      return;
    }
    if (dropped == 0 && (!is_of_linker || std::exchange(allows_undefined, true))) {
      throw base::Error(
          "the calls of the public functions do not build with the tests' own flags:{}",
          first_lines_of(all));
    }
  }
}

} // namespace tacit::api
