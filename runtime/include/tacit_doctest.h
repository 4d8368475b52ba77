// Makes each doctest case a run of its own, named after it. Include this in one file of a test
// program, after doctest.h. Under other compilers this does nothing.
#ifndef TACIT_DOCTEST_H
#define TACIT_DOCTEST_H

#if defined(__TACIT__) && defined(DOCTEST_VERSION) && !defined(DOCTEST_CONFIG_DISABLE)

#include "tacit.h"

namespace tacit {

class RunPerDoctestCase : public doctest::IReporter {
public:
  explicit RunPerDoctestCase(const doctest::ContextOptions& /*options*/) {}

  void test_case_start(const doctest::TestCaseData& test) override { tacit_begin_run(test.m_name); }
  void test_case_end(const doctest::CurrentTestCaseStats& /*stats*/) override { tacit_end_run(); }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*stats*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}
};

DOCTEST_REGISTER_LISTENER("tacit", 1, RunPerDoctestCase);

} // namespace tacit

#endif
#endif
