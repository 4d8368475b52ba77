#include "instrumenter/driver/clang_request.h"

#include "base/clang_versions.h"
#include "instrumenter/driver/target.h"

#include TACIT_CLANG_OPTIONS_HEADER
#include <clang/Driver/Types.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>

#include <algorithm>

#include <unistd.h>

namespace tacit::instrumenter {
namespace {

namespace fs = std::filesystem;
namespace types = clang::driver::types;
using namespace TACIT_CLANG_OPTIONS_NAMESPACE::options;
using llvm::opt::Arg;
using llvm::opt::InputArgList;

struct Input {
  std::string path;
  types::ID type;
};

/// The result refers to `words`. Whatever is wrong with them is left for Clang to report.
InputArgList parse_options(std::span<const std::string> words) {
  std::vector<const char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), &std::string::c_str);
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  return TACIT_CLANG_OPTIONS_NAMESPACE::getDriverOptTable().ParseArgs(
      pointers, missing_index, missing_count, llvm::opt::Visibility(ClangOption));
}

types::ID type_by_name(llvm::StringRef path) {
  return path == "-" ? types::TY_C : types::lookupTypeForExtension(path.rsplit('.').second);
}

std::vector<Input> inputs_of(const InputArgList& options) {
  std::vector<Input> inputs;
  types::ID language = types::TY_Nothing;
  for (const Arg* argument : options) {
    const llvm::opt::Option& option = argument->getOption();
    if (option.matches(OPT_x)) {
      language = types::lookupTypeForTypeSpecifier(argument->getValue());
    } else if (option.matches(OPT_INPUT) || option.matches(OPT__DASH_DASH)) {
      for (const char* path : argument->getValues()) {
        inputs.push_back({path, language == types::TY_Nothing ? type_by_name(path) : language});
      }
    } else if (option.hasFlag(LinkerInput)) {
      inputs.push_back({"", types::TY_Object});
    }
  }
  return inputs;
}

bool is_header(const Input& input) {
  return input.type != types::TY_INVALID && types::onlyPrecompileType(input.type);
}

bool is_source(const Input& input) {
  const bool is_syntax_tree = input.type == types::TY_ModuleFile || input.type == types::TY_AST ||
                              input.type == types::TY_PCH;
  return is_syntax_tree || is_header(input) || types::isDerivedFromC(input.type);
}

Link link_of(const InputArgList& options, std::span<const Input> inputs) {
  const bool stops_early =
      options.hasArg(OPT_Action_Group, OPT_M, OPT_MM, OPT_emit_ast, OPT__analyze,
                     OPT_fmodule_header, OPT_fmodule_header_EQ, OPT_r, OPT_emit_static_lib);
  if (stops_early || std::ranges::all_of(inputs, is_header)) {
    return Link::nothing;
  }
  return options.hasArg(OPT_shared) ? Link::library : Link::program;
}

llvm::Triple target_of(const InputArgList& options) {
  llvm::Triple target(
      llvm::Triple::normalize(options.getLastArgValue(OPT_target, LLVM_DEFAULT_TARGET_TRIPLE)));
  if (const Arg* width = options.getLastArg(OPT_m16, OPT_m32, OPT_mx32, OPT_m64)) {
    return width->getOption().matches(OPT_m64) ? target.get64BitArchVariant()
                                               : target.get32BitArchVariant();
  }
  return target;
}

bool is_input_file(const char* word) {
  std::error_code ignored;
  return *word == '@' || type_by_name(word) != types::TY_INVALID ||
         (fs::is_regular_file(word, ignored) && access(word, X_OK) != 0);
}

} // namespace

ClangRequest parse_request(std::span<const std::string> words) {
  const InputArgList options = parse_options(words);
  const std::vector<Input> inputs = inputs_of(options);
  const auto source = std::ranges::find_if(inputs, is_source);
  const llvm::Triple target = target_of(options);
  const bool is_native = target.getArch() == llvm::Triple(LLVM_HOST_TRIPLE).getArch();
  return {
      .source = source == inputs.end() ? std::nullopt : std::optional<fs::path>(source->path),
      .forced_includes = options.getAllArgValues(OPT_include),
      .link = link_of(options, inputs),
      .only_preprocesses = options.hasArg(OPT_E),
      .has_supported_target = is_supported(target),
      .other_machine = is_native ? "" : llvm::Triple::getArchTypeName(target.getArch()).str(),
      .is_static = options.hasArg(OPT_static, OPT_static_pie),
      .has_default_libc = !options.hasArg(OPT_nostdlib, OPT_nodefaultlibs, OPT_nolibc),
      .names_libc = llvm::is_contained(options.getAllArgValues(OPT_l), "c"),
  };
}

std::vector<std::string> without_files(std::span<const std::string> words) {
  const InputArgList options = parse_options(words);
  llvm::opt::ArgStringList kept;
  for (const Arg* argument : options) {
    const llvm::opt::Option& option = argument->getOption();
    const auto matches = [&](ID id) { return option.matches(id); };
    if (!option.hasFlag(LinkerInput) &&
        std::ranges::none_of(std::array{OPT_INPUT, OPT__DASH_DASH, OPT_o, OPT_x, OPT_Action_Group,
                                        OPT_M_Group, OPT_Xclang, OPT_include_pch, OPT_W_Group},
                             matches)) {
      argument->render(options, kept);
    }
  }
  return {kept.begin(), kept.end()};
}

std::vector<std::string> expand_argument(const std::string& argument,
                                         std::span<const std::string> arguments,
                                         const fs::path& directory) {
  if (!argument.starts_with('@')) {
    return {argument};
  }
  llvm::BumpPtrAllocator allocator;
  llvm::cl::ExpansionContext context(allocator,
                                     llvm::is_contained(arguments, "--rsp-quoting=windows")
                                         ? llvm::cl::TokenizeWindowsCommandLine
                                         : llvm::cl::TokenizeGNUCommandLine);
  context.setCurrentDir(directory.native());
  llvm::SmallVector<const char*> words{argument.c_str()};
  if (llvm::errorToBool(context.expandResponseFiles(words))) {
    return {argument};
  }
  return {words.begin(), words.end()};
}

// A wrapper may have options of its own, as in `nice -n 5 gcc`. So the compiler is the last word
// that is neither an option nor a file to compile, before what a build system adds.
size_t words_of_compiler(std::span<const std::string> command) {
  size_t count = 1;
  const InputArgList options = parse_options(command.subspan(1));
  for (const Arg* argument : options) {
    const llvm::opt::Option& option = argument->getOption();
    if (option.matches(OPT_D) || option.matches(OPT_c) || option.matches(OPT_o) ||
        (option.matches(OPT_INPUT) && is_input_file(argument->getValue()))) {
      break;
    }
    count = option.matches(OPT_INPUT) ? argument->getIndex() + 2 : count;
  }
  return count;
}

} // namespace tacit::instrumenter
