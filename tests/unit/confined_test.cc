#include "base/confined.h"
#include "base/error.h"
#include "base/scratch_folder.h"

#include <gtest/gtest.h>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace tacit::base {
namespace {

class Confinement : public testing::Test {
protected:
  Confinement() {
    std::filesystem::create_directory(build_);
    replace_file(build_ / "kept", "real");
  }

  [[nodiscard]] Launch script(const std::string& text) const {
    return {.program = "sh",
            .command = {"sh", "-c", text},
            .environment = own_environment(),
            .folder = build_,
            .time = std::chrono::minutes(1)};
  }

  ScratchFolder scratch_;
  std::filesystem::path build_ = scratch_.path() / "a build";
};

TEST_F(Confinement, EachRunStartsFromTheSameFiles) {
  const Launch launch =
      script("cat kept && mkdir lock ../lock && echo new > kept && cat kept && rm kept");
  for (int run = 0; run < 2; ++run) {
    const Behaviour behaviour = run_confined(launch, "");
    EXPECT_EQ(behaviour.describe_ending(), "exited with 0");
    EXPECT_EQ(behaviour.output, "realnew\n");
  }
  EXPECT_EQ(read_file(build_ / "kept"), "real");
  EXPECT_FALSE(std::filesystem::exists(scratch_.path() / "lock"));
}

TEST_F(Confinement, OnlyASharedFolderIsReallyWritten) {
  const ScratchFolder log;
  Launch launch = script("echo a > b && cat > \"$0/note\"");
  launch.command.push_back(log.path());
  launch.shared_folders = {log.path()};
  run_confined(launch, "hello");
  EXPECT_EQ(read_file(log.path() / "note"), "hello");
  EXPECT_FALSE(std::filesystem::exists(build_ / "b"));
}

TEST_F(Confinement, TellsASignalFromAStatusAndFromAHang) {
  EXPECT_EQ(run_confined(script("exit 139"), "").describe_ending(), "exited with 139");
  EXPECT_EQ(run_confined(script("kill -SEGV $$"), "").describe_ending(), "was killed by SIGSEGV");
  Launch slow = script("sleep 600");
  slow.time = std::chrono::milliseconds(20);
  EXPECT_EQ(run_confined(slow, "").describe_ending(), "hung");
  EXPECT_THROW(run_confined({.program = "./absent", .command = {"absent"}, .folder = build_}, ""),
               Error);
}

TEST_F(Confinement, KnowsWhetherAFileHasChanged) {
  for (const auto& [text, is_unchanged] : {std::pair("cat kept", true),
                                           {"touch new && rm new", true},
                                           {"touch new", false},
                                           {"touch ../new", false},
                                           {"echo >> kept", false},
                                           {"rm kept", false}}) {
    const Sandbox sandbox(script(text));
    EXPECT_EQ(run_confined(sandbox, script(text), "").describe_ending(), "exited with 0");
    EXPECT_EQ(sandbox.is_unchanged(), is_unchanged) << text;
  }
}

TEST_F(Confinement, LeavesNoDaemon) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  const Descriptor reading(ends[0]);
  const Launch launch = script("setsid sleep 600 &");
  const Sandbox sandbox(launch);
  const Confined program(sandbox, launch, {{Descriptor(ends[1]).get(), STDOUT_FILENO}});
  ASSERT_TRUE(program.wait(launch.time));
  pollfd closed{.fd = reading.get()};
  EXPECT_EQ(poll(&closed, 1, 0), 1) << "a process still holds the pipe";
}

TEST_F(Confinement, ReachesADescriptorThatTheEnvironmentNames) {
  const Descriptor buffer = make_buffer();
  fill_buffer(buffer, "session");
  Launch launch = script("cat \"$NAMED\"");
  launch.environment.push_back(fmt::format("NAMED=/proc/{}/fd/{}", getpid(), buffer.get()));
  EXPECT_EQ(run_confined(launch, "").output, "session");
}

TEST_F(Confinement, UnconfinedUsesTheRealFiles) {
  Launch launch = script("rm kept");
  launch.is_unconfined = true;
  run_confined(launch, "");
  EXPECT_FALSE(std::filesystem::exists(build_ / "kept"));
}

} // namespace
} // namespace tacit::base
