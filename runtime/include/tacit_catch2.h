// Makes each Catch2 test case a run of its own, named after it. Include this in one file of a test
// program; with Catch2 2, in the one that defines CATCH_CONFIG_MAIN, after Catch2's header.
// It comes after catch_amalgamated.hpp too. Under other compilers this does nothing.
#ifndef TACIT_CATCH2_H
#define TACIT_CATCH2_H

#ifdef __TACIT__

#include "tacit.h"

#if !defined(TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED) &&                                    \
    !defined(CATCH_AMALGAMATED_HPP_INCLUDED)
#include <catch2/catch_test_case_info.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#endif

namespace tacit {

#ifdef TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED
typedef Catch::TestEventListenerBase Catch2Listener;
#else
typedef Catch::EventListenerBase Catch2Listener;
#endif

class RunPerCatch2Case : public Catch2Listener {
public:
  using Catch2Listener::Catch2Listener;

  void testCaseStarting(const Catch::TestCaseInfo& test) override {
    tacit_begin_run(test.name.c_str());
  }
  void testCaseEnded(const Catch::TestCaseStats& /*stats*/) override { tacit_end_run(); }
};

CATCH_REGISTER_LISTENER(RunPerCatch2Case)

} // namespace tacit

#endif
#endif
