// Makes each GoogleTest case a run of its own, named after it. Include this in any file of a test
// program, or compile one with `-include tacit_gtest.h`. Under other compilers it does nothing.
#ifndef TACIT_GTEST_H
#define TACIT_GTEST_H

#include "tacit.h"

#ifdef __TACIT__
#pragma clang system_header

#include <gtest/gtest.h>

#include <string>

namespace tacit {

class RunPerTest : public testing::EmptyTestEventListener {
public:
  /// However many files include this header, the listener is added once.
  static bool install() {
    static const bool installed = [] {
      testing::UnitTest::GetInstance()->listeners().Append(new RunPerTest);
      return true;
    }();
    return installed;
  }

  void OnTestStart(const testing::TestInfo& test) override {
    const std::string name = std::string(test.test_suite_name()) + "." + test.name();
    tacit_begin_run(name.c_str());
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override { tacit_end_run(); }
};

static const bool run_per_test_installed = RunPerTest::install();

} // namespace tacit

#endif
#endif
