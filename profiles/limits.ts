/** The bounds on what a run takes and keeps. `docs/limits.md` states them. */

/** Unless the request gives a number, a process stops timing at this many repetitions or this much time. */
export const defaultRepetitions = 100;
export const defaultTimingMs = 200;

export const mostRepetitions = 100_000;

/** Totals count every event, but only the first so many are stored. */
export const mostStoredEvents = 2 ** 24;

/** A kernel that is launched more often gets its median from an even sample of its launches. */
export const mostLaunchTimes = 2 ** 16;

/** For each kernel: the times that a run keeps for charts, and the different run-time sizes that it tells apart. */
export const keptLaunchTimes = 256;
export const mostWorkloads = 256;

/** For each result. */
export const mostPreviewElements = 1000;

export const mostHexDumpBytes = 2 ** 20;

/** Of a traced program: the end of what it printed, and its compiled code. */
export const mostKeptOutputBytes = 2 ** 16;
export const mostTracedCodeBytes = 2 ** 25;

export const mostDumpFileBytes = 64e6;

/** Of a file to import, once unzipped. Parsed JSON takes memory by its number of values, which its size does not bound. */
export const mostImportedBytes = 400e6;
export const mostImportedEvents = 5e6;
export const mostJson = { values: 60e6, containers: 15e6 };

/** Of a CSV file, which unlike other inputs is held in memory. */
export const mostTable = { bytes: 64e6, rows: 8e6 };

/** Oclgrind simulates every thread, at some thousands of array elements a second. */
export const mostSimulatedInputBytes = 16e6;
