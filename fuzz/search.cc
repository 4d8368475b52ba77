#include "fuzz/search.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "fuzz/dictionary.h"
#include "fuzz/engine/executor.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include <bit>
#include <unistd.h>
#include <utility>

namespace tacit::fuzz {

using namespace base;

namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr Limit input_limit{16 * mebibyte, "bytes in an input"};

std::vector<fs::path> files_in(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  for (const std::string& path : paths) {
    if (!fs::is_directory(path)) {
      files.emplace_back(path);
      continue;
    }
    std::ranges::copy_if(fs::recursive_directory_iterator(path), std::back_inserter(files),
                         [](const fs::directory_entry& each) { return each.is_regular_file(); });
  }
  if (files.empty()) {
    throw Error("{}: there are no inputs here; put at least one example in", join(paths, ", "));
  }
  std::ranges::sort(files);
  return files;
}

} // namespace

Search::Search(const Settings& settings, const Deadline& deadline)
    : settings_(settings), deadline_(deadline) {
  for (const fs::path& folder :
       {folders_.seeds(), folders_.corpus(), folders_.failures(), folders_.suspects(),
        folders_.divergences(), folders_.edits(), folders_.stats()}) {
    fs::create_directory(folder);
  }
  read_examples();
  for (const std::string& path : settings.dictionaries) {
    std::ranges::copy(read_dictionary(path), std::back_inserter(words_));
  }
  for (size_t worker = 0; worker < thread_count(); ++worker) {
    workspaces_.emplace_back(folders_.root / fmt::format("run-{}", worker), input_name_,
                             settings.program);
  }
  const Executor trial(settings.program, workspaces_[0].folder, {});
  trial.require_counters();
  is_target_ = trial.is_target();
  if (is_target_) {
    read_target_flags();
  }
}

/// Those of libFuzzer's flags that say what the target's inputs are like.
void Search::read_target_flags() {
  for (const std::string& word : settings_.program.command) {
    const std::string value = word.substr(word.find('=') + 1);
    if (word.starts_with("-dict=")) {
      std::ranges::copy(read_dictionary(value), std::back_inserter(words_));
    } else if (word.starts_with("-max_len=")) {
      max_length_ = std::min<uint64_t>(std::strtoull(value.c_str(), nullptr, 10), input_limit.most);
    }
  }
}

void Search::read_examples() {
  const std::vector<fs::path> files = files_in(settings_.inputs);
  input_name_ = "input" + files[files.size() / 2].extension().string();
  for (std::set<fs::path> distinct; const fs::path& file : files) {
    if (std::string input = read_file(file, input_limit);
        distinct.insert(save_input(folders_.seeds(), input)).second) {
      seeds_.push_back(std::move(input));
    }
  }
}

std::string Search::name_for(std::string_view kind, std::string_view input) const {
  return fmt::format("{}-{:010x}{}", kind, hash_text(input) >> 24U,
                     fs::path(input_name_).extension().string());
}

Search::Worker::Worker(const Search& search, Job job) {
  constexpr uint32_t most_jobs = 128; // so that jobs with different user seeds never share a seed
  job.folders = search.folders_;
  job.input_name = search.input_name_;
  job.program = search.settings_.program;
  job.seed = search.settings_.seed * most_jobs + search.jobs_;
  job.max_length = search.max_length_;
  job.words = search.words_;
  fill_buffer(input, job.encode());
  const fs::path engine = search.settings_.library / "tacit-fuzzer";
  process.emplace(Launch{.program = engine,
                         .command = {engine},
                         .environment = own_environment(),
                         .folder = search.folders_.root,
                         .is_unconfined = true}, // it confines the programs itself
                  std::initializer_list<std::pair<int, int>>{{input.get(), STDIN_FILENO},
                                                             {output.get(), STDOUT_FILENO}});
}

void Search::Worker::throw_if_failed() const {
  if (const std::optional<ExitStatus> status = process->wait({}); status && !status->succeeded()) {
    const std::string message = empty_buffer(output);
    throw Error("{}", message.empty() ? "the search " + status->describe() +
                                            "; does the program crash on every input?"
                                      : message);
  }
}

void Search::start_worker(Job job) {
  ++jobs_;
  job.old = settings_.old;
  workers_.emplace_back(*this, std::move(job));
}

WorkerStats Search::worker_stats() const {
  WorkerStats total;
  for (const fs::directory_entry& each : fs::directory_iterator(folders_.stats())) {
    WorkerStats own;
    read_bytes(open_for_reading(each), each, reinterpret_cast<char*>(&own), sizeof own);
    total.tried += own.tried;
    total.has_seen_variety = total.has_seen_variety || own.has_seen_variety;
  }
  return total;
}

std::vector<std::string> Search::take_new(const fs::path& folder) {
  std::ranges::for_each(workers_, &Worker::throw_if_failed);
  std::vector<std::string> inputs;
  for (const fs::directory_entry& each : fs::directory_iterator(folder)) {
    // The engine deletes an input when it finds a smaller one that does the same.
    if (std::ifstream file;
        taken_.insert(each).second && (file.open(each.path(), std::ios::binary), file)) {
      inputs.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
    }
    if (folder != folders_.corpus()) {
      fs::remove(each);
    }
  }
  std::ranges::sort(inputs, {}, [](const std::string& each) {
    return std::pair(each.size(), std::string_view(each));
  });
  return inputs;
}

std::vector<std::string> Search::draw_edits(size_t count) {
  ++jobs_;
  const Worker worker(*this, {.edits = count});
  worker.process->wait(std::chrono::milliseconds(-1));
  worker.throw_if_failed();
  std::vector<std::string> edits = take_new(folders_.edits());
  // Shuffle by hash, so that any prefix is a fair sample too.
  std::ranges::sort(edits, {}, [](const std::string& each) { return hash_text(each); });
  return edits;
}

Outcome Search::run(Program program, std::string_view input, size_t worker,
                    const std::vector<std::string>& more_environment) {
  auto& [folder, sandbox] = workspaces_.at(worker);
  Launch launch = folder.launch_of(std::move(program), abi::single_role);
  launch.environment.insert(launch.environment.begin(), more_environment.begin(),
                            more_environment.end());
  // Recording slows a program down, and takes memory.
  launch.time *= more_environment.empty() ? 1 : 10;
  launch.memory *= more_environment.empty() ? 1 : 2;
  folder.put_input(input);
  Behaviour behaviour = run_confined(unchanged_sandbox(sandbox, launch), launch, input);
  return {std::move(behaviour), folder.take_files(input)};
}

void Search::note_failure(const std::string& input, const Behaviour& behaviour) {
  const std::string ending = behaviour.describe_ending();
  if (behaviour.ended_well() || std::ranges::count(failures_, ending, &Failure::ending) > 0) {
    return;
  }
  const double seconds = behaviour.status ? std::min(1.0, deadline_.left()) : 0;
  const auto fails_alike = [&](const std::string& each) {
    return run(settings_.program, each).describe_ending() == ending;
  };
  const std::string smallest = shrink(input, one_by_one(fails_alike, seconds), seconds);
  failures_.push_back(
      {ending, smallest,
       settings_.keep(name_for(behaviour.status ? "crash" : "hang", smallest), smallest)});
}

std::string shrink(std::string input, const FirstWanted& first_wanted, double seconds) {
  constexpr size_t most_at_once = 64;
  const auto end = Clock::now() + std::chrono::duration<double>(seconds);
  size_t piece = std::bit_floor(input.size());
  bool has_shrunk = false;
  for (size_t at = 0; piece > 0 && Clock::now() < end;) {
    // Short pieces are tried at every place, since what can go may be a pair of bytes.
    const size_t step = piece <= 4 ? 1 : piece / 2;
    std::vector<std::string> smaller;
    for (size_t i = at; i < input.size() && smaller.size() < most_at_once; i += step) {
      smaller.push_back(std::string(input).erase(i, piece));
    }
    const std::optional<size_t> chosen = smaller.empty() ? std::nullopt : first_wanted(smaller);
    at += step * chosen.value_or(smaller.size());
    if (chosen) {
      input = smaller[*chosen];
      has_shrunk = true;
    } else if (at >= input.size()) {
      at = 0;
      piece = piece > 4                                        ? piece / 2
              : piece == 1 && std::exchange(has_shrunk, false) ? 4
                                                               : piece - 1;
    }
  }
  return input;
}

FirstWanted one_by_one(std::function<bool(const std::string&)> is_wanted, double seconds) {
  return [is_wanted = std::move(is_wanted),
          end = Clock::now() + std::chrono::duration<double>(seconds)](
             const std::vector<std::string>& inputs) -> std::optional<size_t> {
    for (size_t i = 0; i < inputs.size() && Clock::now() < end; ++i) {
      if (is_wanted(inputs[i])) {
        return i;
      }
    }
    return std::nullopt;
  };
}

} // namespace tacit::fuzz
