// The planner: from a snippet of source to the variables and the steps of each probe. This is a
// program of its own, because it loads Clang.
#include "instrumenter/plan/planner.h"

#include <clang/AST/ASTContext.h>
#include <clang/Frontend/ASTUnit.h>
#include <clang/Tooling/Tooling.h>
#include <gtest/gtest.h>

#include <map>

namespace tacit::instrumenter {
namespace {

using abi::Op;
using trace::Variable;
using Texts = std::vector<std::string>;

/// One probe: its variables, and the step that reads each.
class PlannedProbe {
public:
  PlannedProbe(const trace::Probe& probe, const ProbePlan& plan) : plan_(plan) {
    auto variable = probe.variables.begin();
    for (size_t step = 0; step < plan.steps.size(); ++step) {
      if (abi::gives_value(plan.steps[step].op)) {
        reads_.emplace(variable->path.text(), Read{*variable, step});
        ++variable;
      }
    }
    EXPECT_EQ(variable, probe.variables.end());
  }

  /// Sorted, and without the hidden ones.
  [[nodiscard]] Texts names() const {
    Texts names;
    for (const auto& [name, read] : reads_) {
      if (!read.variable.hidden) {
        names.push_back(name);
      }
    }
    return names;
  }
  [[nodiscard]] bool has(const std::string& name) const { return reads_.contains(name); }
  [[nodiscard]] const Variable& variable(const std::string& name) const {
    return reads_.at(name).variable;
  }
  [[nodiscard]] const abi::Step& step(const std::string& name) const {
    return plan_.steps[reads_.at(name).step];
  }
  /// The steps that lead from the frame to the variable, ending with the one that reads it.
  [[nodiscard]] std::vector<abi::Step> route(const std::string& name) const {
    std::vector<abi::Step> steps{step(name)};
    for (size_t i = reads_.at(name).step; i-- > 0 && steps[0].base != 0;) {
      if (!abi::gives_value(plan_.steps[i].op) && plan_.steps[i].target == steps[0].base) {
        steps.insert(steps.begin(), plan_.steps[i]);
      }
    }
    return steps;
  }
  [[nodiscard]] uint32_t root_offset(size_t root) const { return plan_.roots.at(root).offset; }

private:
  struct Read {
    Variable variable;
    size_t step;
  };
  ProbePlan plan_;
  std::map<std::string, Read> reads_;
};

/// Parses the source, and plans each of its functions.
class Planned {
public:
  explicit Planned(const std::string& source, const Texts& settings = {},
                   const std::string& file = "subject.c")
      : unit_(clang::tooling::buildASTFromCodeWithArgs(source, {"-w"}, file)) {
    if (unit_ == nullptr || unit_->getDiagnostics().hasErrorOccurred()) {
      throw std::invalid_argument("the test's source does not compile");
    }
    for (const std::string& setting : settings) {
      settings_.apply(setting);
    }
    for_each_function(*unit_->getASTContext().getTranslationUnitDecl(), settings_,
                      [&](clang::FunctionDecl& function) {
                        plans_[function.getNameAsString()] =
                            planner_.plan(outline_of(function, settings_));
                      });
  }

  [[nodiscard]] const Plan& plan(const std::string& name = "f") const { return plans_.at(name); }
  [[nodiscard]] const trace::Footprint& footprint(const std::string& name = "f") const {
    return plan(name).schema.footprint;
  }
  [[nodiscard]] PlannedProbe entry(const std::string& name = "f") const { return probe(name, 0); }
  [[nodiscard]] PlannedProbe exit(const std::string& name = "f") const { return probe(name, 1); }

private:
  [[nodiscard]] PlannedProbe probe(const std::string& name, size_t index) const {
    return {plan(name).schema.probes.at(index), plan(name).probes.at(index)};
  }

  std::unique_ptr<clang::ASTUnit> unit_;
  Settings settings_;
  DiscardedConditions discarded_;
  Planner planner_{settings_, discarded_};
  std::map<std::string, Plan> plans_;
};

TEST(Planner, ACopiedArgumentIsReadOnlyOnEntry) {
  const Planned planned("long f(unsigned char a, short b) { return a + b; }");
  const PlannedProbe entry = planned.entry();
  EXPECT_EQ(entry.names(), (Texts{"a", "b"}));
  EXPECT_EQ(planned.exit().names(), Texts{"return"});
  EXPECT_EQ(entry.step("a").width, 1);
  EXPECT_EQ(entry.step("b").width, 2);
  EXPECT_FALSE(entry.variable("a").is_signed);
  EXPECT_TRUE(entry.variable("b").is_signed);
  EXPECT_EQ(entry.step("b").offset, entry.root_offset(1));
}

TEST(Planner, StepsFollowPointersToTheOffsetsThatTheCompilerGives) {
  struct Inner {
    char tag;
    long value;
  };
  struct Outer {
    short count;
    Inner* inner;
  };
  const Planned planned("struct inner { char tag; long value; };"
                        "struct outer { short count; struct inner *inner; };"
                        "long f(int unused, struct outer *o) { return o->inner->value; }");
  const PlannedProbe entry = planned.entry();
  const std::vector<abi::Step> route = entry.route("o->inner->value");
  ASSERT_EQ(route.size(), 3);
  EXPECT_EQ(std::tuple(route[0].op, route[0].offset, route[0].stride),
            std::tuple(Op::follow, entry.root_offset(1), sizeof(Outer)));
  EXPECT_EQ(std::tuple(route[1].op, route[1].offset, route[1].stride),
            std::tuple(Op::follow, offsetof(Outer, inner), sizeof(Inner)));
  EXPECT_EQ(std::tuple(route[2].op, route[2].offset, route[2].width),
            std::tuple(Op::scalar, offsetof(Inner, value), sizeof(long)));
}

TEST(Planner, ABitFieldIsReadByItsBits) {
  const Planned planned("struct s { unsigned low : 11, high : 3; };"
                        "int f(struct s *p) { return p->high; }");
  const abi::Step step = planned.entry().step("p->high");
  EXPECT_EQ(step.op, Op::bits);
  EXPECT_EQ(8 * step.offset + step.stride, 11);
  EXPECT_EQ(step.count, 3);
}

TEST(Planner, AnArrayIsBoundedByTheParameterThatLimitsItsLoop) {
  const Planned planned("int f(const int *a, int other, int k) {"
                        "  int sum = other;"
                        "  for (int i = 0; i < k; i++) sum += a[i];"
                        "  return sum; }");
  const PlannedProbe entry = planned.entry();
  EXPECT_EQ(entry.variable("a[]").length.text(), "k");
  EXPECT_EQ(entry.step("a[]").op, Op::counted);
  EXPECT_EQ(entry.step("a[]").other_offset, entry.root_offset(2));
}

TEST(Planner, AStringEndsAtItsNull) {
  const PlannedProbe entry = Planned("int f(const char *s) { return s[0]; }").entry();
  EXPECT_EQ(entry.variable("s[]").shape, trace::Shape::text);
  EXPECT_NE(entry.step("s[]").flags & abi::ends_at_nul, 0);
}

TEST(Planner, TheFootprintTellsOwnAccessesFromThoseOfCallees) {
  const Planned planned("struct s { int in, out, deep, idle; };"
                        "static void g(struct s *q) { q->deep = 1; }"
                        "void f(struct s *p) { p->out = p->in; g(p); }");
  const PlannedProbe exit = planned.exit();
  EXPECT_EQ(exit.variable("p->in").touches, trace::read | trace::read_here);
  EXPECT_EQ(exit.variable("p->out").touches, trace::written | trace::written_here);
  EXPECT_EQ(exit.variable("p->deep").touches, trace::written);
  EXPECT_EQ(exit.variable("p->idle").touches, 0);
  EXPECT_TRUE(planned.footprint().has_all_writes);
  EXPECT_EQ(planned.footprint().writes.size(), 2);
}

TEST(Planner, AnUnseenCalleeMayWriteAnythingThatItIsGiven) {
  const Planned planned("struct s { int n; }; void g(struct s *); void h(const struct s *);"
                        "void f(struct s *p) { g(p); }"
                        "void reads(struct s *p) { h(p); }");
  EXPECT_NE(planned.exit().variable("p->n").touches & trace::written, 0);
  EXPECT_EQ(planned.exit("reads").variable("p->n").touches & trace::written, 0);
}

TEST(Planner, TheUntouchedFieldsOfALargeStructAreSpares) {
  const PlannedProbe entry =
      Planned("struct s { int a, b, c, d, e, g, h, i, j, k, l, m, n, o, q, r; };"
              "int f(struct s *p) { return p->k; }")
          .entry();
  EXPECT_FALSE(entry.variable("p->k").is_spare);
  EXPECT_TRUE(entry.variable("p->a").is_spare);
}

TEST(Planner, OnlyMutableGlobalsThatItOrACalleeUsesAreRecorded) {
  const Planned planned("int own, callees, others; const int fixed = 3;"
                        "static int g(void) { return callees; }"
                        "int f(void) { return own + fixed + g(); }");
  EXPECT_EQ(planned.entry().names(), (Texts{"callees", "own"}));
}

TEST(Planner, DepthLimitsTheWalkByType) {
  const std::string source = "struct b { int n; }; struct a { struct b *b; };"
                             "void f(struct a *p) {}";
  EXPECT_TRUE(Planned(source, {"depth=2"}).entry().has("p->b->n"));
  EXPECT_EQ(Planned(source, {"depth=1"}).entry().names(), (Texts{"p", "p->b"}));
}

TEST(Planner, AnExcludedVariableTakesAllBehindItAlong) {
  const Planned planned("struct key { int bits; }; struct user { int id; struct key *key; };"
                        "int f(struct user *u) { return u->id + u->key->bits; }",
                        {"exclude-variable=key"});
  EXPECT_EQ(planned.entry().names(), (Texts{"u", "u->id"}));
  EXPECT_EQ(planned.exit().names(), (Texts{"return", "u->id"}));
}

TEST(Planner, AUnionMemberIsReadOnlyUnderItsTag) {
  const Planned planned(
      "struct v { enum { INT = 4, REAL } kind; union { int i; double d; } as; };"
      "double f(struct v *p) {"
      "  switch (p->kind) { case INT: return p->as.i; case REAL: return p->as.d; }"
      "  return 0; }");
  for (const auto& [member, tag] : {std::pair("p->as.i", 4), {"p->as.d", 5}}) {
    const std::vector<abi::Step> route = planned.entry().route(member);
    const auto guard = std::ranges::find(route, Op::tagged, &abi::Step::op);
    ASSERT_NE(guard, route.end()) << member;
    EXPECT_EQ(abi::has_tag(*guard, 4), tag == 4);
    EXPECT_EQ(abi::has_tag(*guard, 5), tag == 5);
  }
}

TEST(Planner, OnlyValuesThatInteractAreComparable) {
  const PlannedProbe entry =
      Planned("void f(int a, int b, int c, int d, int *out) { if (a < b) *out = c - d; }").entry();
  EXPECT_EQ(entry.variable("a").group, entry.variable("b").group);
  EXPECT_EQ(entry.variable("c").group, entry.variable("d").group);
  EXPECT_NE(entry.variable("a").group, entry.variable("c").group);
}

TEST(Planner, APointerIsRequiredOnlyIfItIsFollowedUntested) {
  const Planned planned(
      "int f(int *sure, int *tested) { int n = *sure; return tested ? *tested : n; }");
  EXPECT_EQ(planned.footprint().needs, Texts{"sure != NULL"});
  EXPECT_EQ(planned.footprint().assumptions, Texts{});
}

TEST(Planner, WhatEveryCallerTestsIsAPrecondition) {
  const std::string guarded = "static int f(int n) { return 100 / n; }"
                              "int g(int x) { return x > 0 ? f(x) : 0; }";
  EXPECT_EQ(Planned(guarded).footprint().needs.size(), 1);
  EXPECT_EQ(Planned(guarded + "int h(int y) { return f(y); }").footprint().needs, Texts{});
}

TEST(Planner, AnObjectIsNotReadBeforeItsConstructorOrAfterItsDestructor) {
  const Planned planned("struct S { int n; S() { n = 1; } ~S() { n = 0; } };", {}, "subject.cc");
  EXPECT_FALSE(planned.entry("S").has("n"));
  EXPECT_TRUE(planned.exit("S").has("n"));
  EXPECT_TRUE(planned.entry("~S").has("n"));
  EXPECT_FALSE(planned.exit("~S").has("n"));
}

TEST(Planner, OnlyAFunctionThatSetsALinkWritesItsType) {
  const Planned planned("struct node { struct node *next; };"
                        "void f(struct node *a, struct node *b) { a->next = b; }"
                        "int is_last(struct node *a) { return !a->next; }"
                        "int unrelated(int n) { return n; }");
  EXPECT_FALSE(planned.plan().work.writes.empty());
  EXPECT_TRUE(planned.plan("is_last").work.writes.empty());
  EXPECT_TRUE(planned.plan("is_last").work.is_announced());
  EXPECT_FALSE(planned.plan("unrelated").work.is_announced());
}

} // namespace
} // namespace tacit::instrumenter
