#include "annotate/patch.h"

#include "base/error.h"

#include <memory>

#include <git2.h>

namespace tacit::annotate {

using namespace base;

std::string print_patch(const std::string& path, std::string_view before, std::string_view after) {
  static const int started = git_libgit2_init();
  git_diff_options options = GIT_DIFF_OPTIONS_INIT;
  options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_PATIENCE;
  git_patch* patch = nullptr;
  git_buf buffer{};
  const bool is_done =
      started > 0 &&
      git_patch_from_buffers(&patch, before.data(), before.size(), path.c_str(), after.data(),
                             after.size(), path.c_str(), &options) == 0 &&
      git_patch_to_buf(&buffer, patch) == 0;
  const std::unique_ptr<git_patch, void (*)(git_patch*)> owned_patch(patch, git_patch_free);
  const std::unique_ptr<git_buf, void (*)(git_buf*)> owned_buffer(&buffer, git_buf_dispose);
  if (!is_done) {
    throw Error("{}: cannot make a patch: {}", path, git_error_last()->message);
  }
  return {buffer.ptr, buffer.size};
}

} // namespace tacit::annotate
