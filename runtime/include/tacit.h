/* Optional hints for tacit, in C or C++. Under any other compiler they expand to nothing.
 *
 *   TACIT_RECORD("after partition", lo, hi, hi - lo);   a point, with up to eight expressions
 *   TACIT_IGNORE int hot(int x) { ... }                 leave this function out
 *   tacit_begin_run("case 17"); ... tacit_end_run();    a run of its own, within the process
 *   const char *report = tacit_check_run();             ends it too; not null if it broke the spec
 *
 * The expressions are evaluated only while recording, so they must have no side effects.
 */
#ifndef TACIT_H
#define TACIT_H

#ifdef __TACIT__
#pragma clang system_header

#ifdef __cplusplus
extern "C" {
#endif
struct __tacit_table {
  void (*begin_run)(const char*);
  const char* (*check_run)(void);
};
/* Null unless recording. */
extern const struct __tacit_table* __tacit_probes __attribute__((visibility("hidden")));
#ifdef __cplusplus
}
#define TACIT_AUTO_ const auto&
#else
#define TACIT_AUTO_ __auto_type
#endif

#define TACIT_IGNORE __attribute__((annotate("tacit.ignore")))
#define tacit_begin_run(name) (__tacit_probes ? __tacit_probes->begin_run(name) : (void)0)
#define tacit_end_run() tacit_begin_run(0)
#define tacit_check_run() (__tacit_probes ? __tacit_probes->check_run() : (const char*)0)

#define TACIT_VALUE_(n, e)                                                                         \
  __attribute__((annotate("tacit.value:" #e), unused)) TACIT_AUTO_ tacit_value_##n = (e);
#define TACIT_1_(e) TACIT_VALUE_(1, e)
#define TACIT_2_(e, ...) TACIT_VALUE_(2, e) TACIT_1_(__VA_ARGS__)
#define TACIT_3_(e, ...) TACIT_VALUE_(3, e) TACIT_2_(__VA_ARGS__)
#define TACIT_4_(e, ...) TACIT_VALUE_(4, e) TACIT_3_(__VA_ARGS__)
#define TACIT_5_(e, ...) TACIT_VALUE_(5, e) TACIT_4_(__VA_ARGS__)
#define TACIT_6_(e, ...) TACIT_VALUE_(6, e) TACIT_5_(__VA_ARGS__)
#define TACIT_7_(e, ...) TACIT_VALUE_(7, e) TACIT_6_(__VA_ARGS__)
#define TACIT_8_(e, ...) TACIT_VALUE_(8, e) TACIT_7_(__VA_ARGS__)
#define TACIT_PICK_(a, b, c, d, e, f, g, h, chosen, ...) chosen
#define TACIT_VALUES_(...)                                                                         \
  TACIT_PICK_(__VA_ARGS__, TACIT_8_, TACIT_7_, TACIT_6_, TACIT_5_, TACIT_4_, TACIT_3_, TACIT_2_,   \
              TACIT_1_, )                                                                          \
  (__VA_ARGS__)

#define TACIT_RECORD(label, ...)                                                                   \
  do {                                                                                             \
    if (__tacit_probes) {                                                                          \
      TACIT_VALUES_(__VA_ARGS__)                                                                   \
      __attribute__((annotate("tacit.point:" label), unused)) char tacit_point = 0;                \
    }                                                                                              \
  } while (0)

#else

#define TACIT_IGNORE
#define tacit_begin_run(name) ((void)sizeof(name))
#define tacit_end_run() ((void)0)
#define tacit_check_run() ((const char*)0)
#define TACIT_RECORD(...) ((void)0)

#endif
#endif
