/** Every command, under its heading in `kenaz --help`. */
import type { Families } from "../program.ts";
import { absent } from "./absent.ts";
import { amp } from "./amp.ts";
import { benchmarking } from "./benchmarking.ts";
import { comparing } from "./comparing.ts";
import { compiling } from "./compiling.ts";
import { data } from "./data.ts";
import { editing } from "./editing.ts";
import { explaining } from "./explaining.ts";
import { inspecting } from "./inspecting.ts";
import { interpreting } from "./interpreting.ts";
import { profiling } from "./profiling.ts";
import { scripting } from "./scripting.ts";
import { settingUp } from "./setting-up.ts";
import { sources } from "./sources.ts";
import { storing } from "./storing.ts";
import { testing } from "./testing.ts";
import { timelines } from "./timelines.ts";

export const families: Families = {
  Compiling: [...compiling, amp, ...explaining],
  Profiling: [...profiling, ...timelines, ...inspecting],
  Comparing: [...comparing, ...benchmarking],
  "Stored runs": storing,
  Testing: [...testing, ...scripting],
  Interpreting: interpreting,
  Data: data,
  "Working with source": [...editing, ...sources],
  "Setting up": settingUp,
  Unlisted: absent,
};
