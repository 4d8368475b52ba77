#include "compare/git_command.h"

#include "base/child.h"
#include "base/confined.h"
#include "base/error.h"
#include "base/text.h"

#include <unistd.h>

namespace tacit::compare {

using namespace base;

Git::Git(std::filesystem::path folder, Words environment)
    : folder_(std::move(folder)), environment_(std::move(environment)) {}

Git Git::with(std::string_view name, const std::string& value) const {
  const std::string start = std::string(name) + "=";
  Git other = *this;
  std::erase_if(other.environment_,
                [&](const std::string& each) { return each.starts_with(start); });
  other.environment_.push_back(start + value);
  return other;
}

Git Git::working_in(const std::filesystem::path& tree) const {
  return Git(tree, environment_).with("GIT_WORK_TREE", tree);
}

Git::Answer Git::ask(Words words) const {
  // Each of these would write to the user's repository, or start a program of the user's.
  words.insert(words.begin(), {"git", "-c", "core.splitIndex=false", "-c",
                               "core.hooksPath=/dev/null", "-c", "core.fsmonitor="});
  Words environment{fmt::format("TACIT_GIT={}", getpid()), "GIT_OPTIONAL_LOCKS=0"};
  environment.insert(environment.end(), environment_.begin(), environment_.end());
  const Descriptor output = make_buffer();
  const Descriptor errors = make_buffer();
  const ExitStatus status =
      Child(words, environment, {.folder = folder_, .output = output.get(), .errors = errors.get()})
          .wait();
  const auto text_of = [](const Descriptor& file) {
    std::string text(static_cast<size_t>(lseek(file.get(), 0, SEEK_END)), '\0');
    lseek(file.get(), 0, SEEK_SET);
    read_bytes(file, "git", text.data(), text.size());
    return text;
  };
  return {status.succeeded(), text_of(output), printable(trim(text_of(errors)))};
}

std::string Git::run(const Words& words) const {
  Answer answer = ask(words);
  if (!answer.succeeded) {
    throw Error("{}: git {} failed: {}", folder_.string(), words[0], answer.errors);
  }
  return std::move(answer.output);
}

std::optional<std::string> Git::line(const Words& words) const {
  const Answer answer = ask(words);
  if (!answer.succeeded) {
    return std::nullopt;
  }
  return answer.output.substr(0, answer.output.rfind('\n'));
}

Git::Words Git::list(const Words& words, char separator) const {
  const std::string output = run(words);
  const std::vector<std::string_view> parts = split(output, separator);
  Words all(parts.begin(), parts.end());
  std::erase(all, "");
  return all;
}

std::filesystem::path Git::path_of(const std::string& name) const {
  const std::string output = run({"rev-parse", "--git-path", name});
  return folder_ / output.substr(0, output.rfind('\n'));
}

std::optional<std::string> Git::find_commit(const std::string& name) const {
  return line({"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
}

} // namespace tacit::compare
