#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"
#include "tuning.h"

enum { OPENCL = KZ_BACKEND_OPENCL, CUDA = KZ_BACKEND_CUDA, MULTICORE = KZ_BACKEND_MULTICORE };
enum { GPU = OPENCL | CUDA, ALL = GPU | MULTICORE | KZ_BACKEND_C };

/* Options with a short form have their letter as their key. */
enum {
  FIRST_LONG = 256, PARAM = FIRST_LONG, PRINT_PARAMS, LIST_DEVICES, CACHE_FILE, COMPILER_OPTION,
  DUMP_SOURCE, LOAD_SOURCE, DUMP_BINARY, LOAD_BINARY, LOAD_CUBIN, COMPILE_FOR, TUNING, SETTING, THREADS, CHUNK_WORK,
  DUMP_FOLDER, DUMP_FORMAT, DUMP_ARGUMENTS, DUMP_RESULTS
};

/* The options that a server lacks, with those for dumps. */
static const char for_one_run[] = "ebnrt";

static const struct {
  int key, backends;
  const char *name, *argument, *help; /* An option without help is taken only because Futhark has it. */
} table[] = {
  {'e', ALL, "entry-point", "NAME", "Run this entry point, and not main."},
  {'b', ALL, "binary-output", NULL, "Print the results in the binary data format."},
  {'n', ALL, "no-print-result", NULL, "Do not print the results."},
  {'r', ALL, "runs", "COUNT", "Run this many times, after a warm-up run."},
  {'t', ALL, "write-runtime-to", "FILE", "Write each run's time there, in microseconds."},
  {DUMP_FOLDER, ALL, "dump-dir", "DIR", "Write captured values there, in the last run."},
  {DUMP_FORMAT, ALL, "dump-format", "FORMAT", "Write them as npy (the default), tmp, tiff or mat."},
  {DUMP_ARGUMENTS, ALL, "dump-arguments", NULL, "Write the entry point's arguments there too."},
  {DUMP_RESULTS, ALL, "dump-results", NULL, "Write its results there too."},
  {'L', ALL, "log", NULL, "Report the device and the time of each phase."},
  {'D', ALL, "debugging", NULL, "Wait for and log each operation, then sum up the kernels."},
  {'P', ALL, "profile", NULL, "Time each kernel and copy, for a report."},
  {'L', ALL, "logging", NULL, NULL},
  {'P', ALL, "profiling", NULL, NULL},
  {THREADS, MULTICORE, "num-threads", "COUNT", "Use this many threads, and not one for each core."},
  {CHUNK_WORK, MULTICORE, "chunk-work", "COUNT", "Give a thread at least about this many operations at a time."},
  {PARAM, ALL, "param", "NAME=VALUE", "Set a tuning parameter."},
  {TUNING, ALL, "tuning", "FILE", "Set tuning parameters from lines of NAME=VALUE."},
  {SETTING, GPU, "default-threshold", "VALUE", "Set every threshold that is not set by name."},
  {SETTING, OPENCL, "default-group-size", "THREADS", "Use at most this many threads in a block."},
  {SETTING, CUDA, "default-group-size", "THREADS", NULL},
  {SETTING, GPU, "default-thread-block-size", "THREADS", NULL},
  {SETTING, GPU, "default-num-groups", "BLOCKS", NULL},
  {SETTING, GPU, "default-num-thread-blocks", "BLOCKS", NULL},
  {SETTING, GPU, "default-tile-size", "SIZE", NULL},
  {SETTING, CUDA, "unified-memory", "0|1", "With 1, keep arrays in memory that the host can reach too."},
  {SETTING, OPENCL, "unified-memory", "0|1", NULL},
  {PRINT_PARAMS, ALL, "print-params", NULL, "List the tuning parameters."},
  {LIST_DEVICES, ALL, "list-devices", NULL, "List the devices; with =json, as one JSON object a line."},
  {'d', GPU, "device", "NAME", "Use the first device whose name contains this, or device #k."},
  {'p', OPENCL, "platform", "NAME", "Consider only platforms whose name contains this, or platform #k."},
  {CACHE_FILE, ALL, "cache-file", "FILE", "Keep compiled kernels there, to start sooner next time."},
  {COMPILER_OPTION, OPENCL, "build-option", "OPTION", "Pass an option to the OpenCL compiler."},
  {DUMP_SOURCE, OPENCL, "dump-opencl", "FILE", "Write the kernels' source there, and stop."},
  {LOAD_SOURCE, OPENCL, "load-opencl", "FILE", "Take the kernels' source from there."},
  {DUMP_BINARY, OPENCL, "dump-opencl-binary", "FILE", "Write the compiled kernels there, and stop."},
  {LOAD_BINARY, OPENCL, "load-opencl-binary", "FILE", "Take the compiled kernels from there."},
  {COMPILER_OPTION, CUDA, "nvrtc-option", "OPTION", "Pass an option to NVRTC."},
  {DUMP_SOURCE, CUDA, "dump-cuda", "FILE", "Write the kernels' source there, and stop."},
  {LOAD_SOURCE, CUDA, "load-cuda", "FILE", "Take the kernels' source from there."},
  {DUMP_BINARY, CUDA, "dump-ptx", "FILE", "Write the kernels' PTX there, and stop."},
  {LOAD_BINARY, CUDA, "load-ptx", "FILE", "Take the kernels' PTX from there."},
  {LOAD_CUBIN, CUDA, "load-cubin", "FILE", "With --load-ptx, take its machine code from there."},
  {COMPILE_FOR, CUDA, "compile-for", "SM,CUDA", "With --dump-ptx, need no GPU: 90,12.4 is sm_90 under that driver."},
  {'h', ALL, "help", NULL, "Print this help."},
};

static bool is_offered(int position, kz_backend backend, bool is_server) {
  int key = table[position].key;
  bool is_for_one_run = key >= DUMP_FOLDER || (key < FIRST_LONG && strchr(for_one_run, key));
  return table[position].backends & backend && !(is_server && is_for_one_run);
}

static _Noreturn void print_help(const char *command, const kz_program *program, kz_backend backend, bool is_server) {
  printf("Usage: %s [OPTION]... < %s\n\n", command, is_server ? "COMMANDS" : "INPUT");
  puts(is_server ? "Carries out commands of Futhark's server protocol, one on each line of standard input."
                 : "Reads an entry point's arguments from standard input, runs it, and prints its results.");
  puts("\nOptions:");
  for (int i = 0; i < KZ_COUNT(table); i++) {
    if (!is_offered(i, backend, is_server) || !table[i].help) continue;
    if (table[i].key < FIRST_LONG) printf("  -%c, ", table[i].key);
    else printf("      ");
    int width = printf("--%s %s", table[i].name, table[i].argument ? table[i].argument : "");
    printf("%*s%s\n", 30 - width, "", table[i].help);
  }
  puts("\nEntry points:");
  for (int i = 0; i < program->entry_point_count; i++) {
    const kz_entry_point *entry = &program->entry_points[i];
    printf("  %s", entry->name);
    for (const kz_parameter *each = entry->parameters; each != entry->parameters + entry->parameter_count; each++)
      printf(" (%s: %s)", *each->name ? each->name : "_", each->type);
    putchar('\n');
  }
  exit(0);
}

static _Noreturn void print_tunables(const kz_program *program) {
  for (int i = 0; i < program->tunable_count; i++)
    printf("%s (%s)\n", program->tunables[i].name, kz_tunable_class(&program->tunables[i]));
  exit(0);
}

static int64_t parse_count(const char *text, int least, const char *what) {
  char *end;
  errno = 0;
  int64_t count = strtoll(text, &end, 10);
  if (errno || end == text || end[strspn(end, " \t")] || count < least)
    kz_die("%s must be a whole number from %d up, not \"%s\".", what, least, text);
  return count;
}

/* ---- Tuning ---- */

/* Cuts NAME=VALUE down to the name, and gives the value. */
static int64_t split_assignment(char *assignment, const char *place) {
  char *equals = strrchr(assignment, '='), *end = equals;
  if (!equals || equals == assignment) kz_die("%s needs NAME=VALUE, not \"%s\".", place, assignment);
  while (end > assignment && isspace((unsigned char)end[-1])) end--;
  *end = 0;
  return parse_count(equals + 1, 0, assignment);
}

static void set_from_option(kz_options *options, const kz_program *program, const char *assignment) {
  char *name = kz_format("%s", assignment);
  int64_t value = split_assignment(name, "--param");
  if (!kz_set_parameter(options, program, name, value))
    kz_die("There is no tuning parameter \"%s\". --print-params lists them.", name);
  free(name);
}

/* An option such as --default-threshold is the parameter of that name. */
static void set_from_setting(kz_options *options, const kz_program *program, const char *option, const char *value) {
  char *name = kz_format("%s", option);
  for (char *dash; (dash = strchr(name, '-'));) *dash = '_';
  kz_set_parameter(options, program, name, parse_count(value, 0, option));
  free(name);
}

/* In a file, 0 stands for the default. The file may be for another compiler, or an earlier form of the program. */
static void set_from_file(kz_options *options, const kz_program *program, const char *path) {
  char *text = kz_read_text(path).data;
  for (char *line = strtok(text, "\r\n"); line; line = strtok(NULL, "\r\n")) {
    if (!*(line += strspn(line, " \t"))) continue;
    int64_t value = split_assignment(line, "Each line of a tuning file");
    if (!kz_set_parameter(options, program, line, value ? value : KZ_UNSET))
      fprintf(stderr, "Warning: Skipping %s in %s, as the program has no such parameter.\n", line, path);
  }
  free(text);
}

/* ---- The command line ---- */

kz_options kz_parse_options(int argc, char **argv, const kz_program *program, kz_backend backend, bool is_server) {
  struct option long_forms[KZ_COUNT(table) + 1] = {{0}}, *long_form = long_forms;
  char letters[2 * KZ_COUNT(table) + 1] = "", *letter = letters;
  for (int i = 0; i < KZ_COUNT(table); i++) {
    if (!is_offered(i, backend, is_server)) continue;
    int takes = table[i].argument ? required_argument : table[i].key == LIST_DEVICES ? optional_argument : no_argument;
    *long_form++ = (struct option){table[i].name, takes, NULL, table[i].key};
    if (table[i].key < FIRST_LONG) letter += sprintf(letter, "%c%s", table[i].key, table[i].argument ? ":" : "");
  }

  kz_options options = kz_default_options(program);
  options.owns_process = true;
  options.dump_format = "npy";
  options.compiler_options = kz_zeroed(argc, sizeof(char *));

  for (int key, position; (key = getopt_long(argc, argv, letters, long_forms, &position)) != -1;) {
    switch (key) {
    case 'e': options.entry_point = optarg; break;
    case 'b': options.binary_output = true; break;
    case 'n': options.no_output = true; break;
    case 'r': options.runs = parse_count(optarg, 1, "The number of runs"); break;
    case 't': options.times_file = optarg; break;
    case 'L': options.logging = true; break;
    case 'D': options.logging = options.profiling = options.debugging = true; break;
    case 'P': options.profiling = true; break;
    case 'd': options.device = optarg; break;
    case 'p': options.platform = optarg; break;
    case THREADS: options.threads = *optarg == '-' ? 0 : parse_count(optarg, 0, "The number of threads"); break;
    case CHUNK_WORK: options.chunk_work = parse_count(optarg, 1, "A chunk's work"); break;
    case PARAM: set_from_option(&options, program, optarg); break;
    case TUNING: set_from_file(&options, program, optarg); break;
    case SETTING: set_from_setting(&options, program, long_forms[position].name, optarg); break;
    case DUMP_FOLDER: options.dump_folder = optarg; break;
    case DUMP_FORMAT: options.dump_format = optarg + (*optarg == '.'); break;
    case DUMP_ARGUMENTS: options.dumps_arguments = true; break;
    case DUMP_RESULTS: options.dumps_results = true; break;
    case CACHE_FILE: options.cache_file = optarg; break;
    case COMPILER_OPTION: options.compiler_options[options.compiler_option_count++] = optarg; break;
    case DUMP_SOURCE: options.dump_source = optarg; break;
    case LOAD_SOURCE: options.load_source = optarg; break;
    case DUMP_BINARY: options.dump_binary = optarg; break;
    case LOAD_BINARY: options.load_binary = optarg; break;
    case LOAD_CUBIN: options.load_cubin = optarg; break;
    case COMPILE_FOR: options.compile_for = optarg; break;
    case LIST_DEVICES:
      if (optarg && strcmp(optarg, "json")) kz_die("--list-devices takes \"json\" or nothing, not \"%s\".", optarg);
      options.list_devices = optarg ? KZ_LIST_JSON : KZ_LIST_TEXT;
      break;
    case PRINT_PARAMS: print_tunables(program);
    case 'h': print_help(argv[0], program, backend, is_server);
    default: fprintf(stderr, "%s --help lists the options.\n", argv[0]); exit(1);
    }
  }
  if (optind < argc) kz_die("Unexpected argument \"%s\". Values are read from standard input.", argv[optind]);
  return options;
}
