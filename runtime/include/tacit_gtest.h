// Makes each GoogleTest case a run of its own, named after it, and under `tacit check` fails the
// case that breaks the spec. Include this in any file of a test program, or compile with `-include
// tacit_gtest.h`. That flag does nothing in a file that does not include GoogleTest, so it can be
// given to a whole build. Under other compilers this does nothing.
#ifndef TACIT_GTEST_H
#define TACIT_GTEST_H

#include "tacit.h"

#if defined(__TACIT__) && defined(__cplusplus)
#pragma clang system_header

#ifndef __TACIT_GTEST_FORCED__
#include <gtest/gtest.h>
#endif

namespace testing {
class EmptyTestEventListener;
class Message;
class TestInfo;
class TestPartResult;
class UnitTest;
namespace internal {
class AssertHelper;
} // namespace internal
} // namespace testing

namespace tacit {

/// GoogleTest's types are parameters, since they may not be defined yet.
template <typename Program, typename Listener = testing::EmptyTestEventListener,
          typename Test = testing::TestInfo, typename Failure = testing::internal::AssertHelper,
          typename Result = testing::TestPartResult, typename Message = testing::Message>
class RunPerTest : public Listener {
public:
  /// However many files include this header, the listener is added once.
  static void install() {
    static const bool installed =
        (Program::GetInstance()->listeners().Append(new RunPerTest), true);
  }

  void OnTestStart(const Test& test) override {
    char name[1024];
    __builtin_snprintf(name, sizeof name, "%s.%s", test.test_suite_name(), test.name());
    tacit_begin_run(name);
  }

  /// The last listener hears of the end first, so the result has not been printed yet.
  void OnTestEnd(const Test& test) override {
    if (const char* report = tacit_check_run()) {
      // This is what ADD_FAILURE_AT expands to.
      Failure(Result::kNonFatalFailure, test.file(), test.line(), report) = Message();
    }
  }
};

template <typename Program, unsigned long = sizeof(Program)>
static void install_run_per_test(int /*preferred*/) {
  RunPerTest<Program>::install();
}

template <typename Program>
static void install_run_per_test(long /*without GoogleTest*/) {}

/// Clang instantiates this at the end of the file, where it shows whether GoogleTest is defined.
template <typename Program>
static bool install_run_per_test() {
  install_run_per_test<Program>(0);
  return true;
}

static const bool run_per_test_installed = install_run_per_test<testing::UnitTest>();

} // namespace tacit

#endif
#endif
