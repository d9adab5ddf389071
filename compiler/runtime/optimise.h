/* What GCC must be told, whatever flags a user chooses. Comes first. Clang makes none of these assumptions about such code. */
#if defined(__GNUC__) && !defined(__clang__)
/* Jamming would undo the loops over lanes. */
#pragma GCC optimize("wrapv", "no-strict-aliasing", "no-trapping-math", "no-math-errno", "no-loop-unroll-and-jam")
/* Splitting paths turns a choice into a jump. Processors order instructions themselves, so that only costs time. */
#pragma GCC optimize("no-split-paths", "no-schedule-insns2")
#endif
