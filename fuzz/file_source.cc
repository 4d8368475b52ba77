#include "fuzz/file_source.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "fuzz/differential.h"
#include "fuzz/recording.h"

namespace tacit::fuzz {

void FileSource::start() {
  for (size_t worker = 0; worker < std::max<size_t>(base::thread_count() / 2, 1); ++worker) {
    search_.start_worker({.channels = {.files = false}});
  }
}

Inputs FileSource::take_new(const IsOver& is_over) {
  for (const std::string& suspect : search_.take_new(search_.folders().failures())) {
    if (!is_over()) {
      search_.note_failure(suspect, search_.run(search_.settings().program, suspect));
    }
  }
  Inputs inputs = search_.take_new(search_.folders().corpus());
  if (!std::exchange(has_given_empty_input_, true)) {
    inputs.emplace_back(); // the engine tries it, but never keeps it
  }
  return inputs;
}

void FileSource::build_on(const std::string& input) {
  save_input(search_.folders().corpus(), input);
}

Inputs FileSource::record(const Inputs& inputs, const trace::Choose& choose,
                          const trace::MakeConsumer& consumer, const IsOver& is_over) {
  const Program& program = search_.settings().program;
  const std::vector<base::Behaviour> endings =
      record_version(search_, program, inputs, choose, consumer, is_over);
  Inputs good;
  for (size_t i = 0; i < endings.size(); ++i) {
    if (endings[i].ended_well()) {
      good.push_back(inputs[i]);
    } else if (endings[i].status) {
      search_.note_failure(inputs[i], search_.run(program, inputs[i]));
    }
  }
  return good;
}

std::string FileSource::keep(const std::string& input, std::string_view kind,
                             const FirstWanted& first_wanted) {
  constexpr double seconds = 3;
  const std::string smallest = shrink(input, first_wanted, seconds);
  const std::string file = search_.settings().keep(search_.name_for(kind, smallest), smallest);
  return fmt::format("  on the input {}, which is in {}\n", print_input(smallest),
                     base::printable(file));
}

} // namespace tacit::fuzz
