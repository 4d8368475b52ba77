#include "base/scratch_folder.h"

#include "base/error.h"
#include "base/files.h"

#include <cstdlib>

namespace tacit::base {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
  std::string name = fs::absolute(fs::temp_directory_path() / "tacit-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    throw Error("{}: cannot make the folder: {}", name, system_error());
  }
  path_ = name;
}

ScratchFolder::ScratchFolder(fs::path path) : path_(std::move(path)) {
  remove_tree(path_);
  fs::create_directories(path_);
}

ScratchFolder::~ScratchFolder() {
  remove_tree(path_);
}

void remove_tree(const fs::path& tree) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(tree, error), end; !error && entry != end;
       entry.increment(error)) {
    if (fs::is_directory(entry->symlink_status(error))) {
      fs::permissions(*entry, fs::perms::owner_all, fs::perm_options::add, error);
    }
  }
  fs::remove_all(tree, error);
}

} // namespace tacit::base
