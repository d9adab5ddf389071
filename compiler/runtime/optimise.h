/* What GCC must be told, whatever flags a user chooses. Comes first. Clang makes none of these assumptions about such code. */
#if defined(__GNUC__) && !defined(__clang__)
/* Jamming would undo the loops over lanes. */
#pragma GCC optimize("wrapv", "no-strict-aliasing", "no-trapping-math", "no-math-errno", "no-loop-unroll-and-jam")
/* Splitting paths turns a choice into a jump. Processors order instructions themselves, so that only costs time. */
#pragma GCC optimize("no-split-paths", "no-schedule-insns2")
/* Such code spends its time in the driver, and compiles in a third of the time. A library's users choose their own level. */
#if defined(KZ_ONLY_LAUNCHES) && !defined(KZ_IN_LIBRARY)
#pragma GCC optimize("O0")
#endif
#endif
