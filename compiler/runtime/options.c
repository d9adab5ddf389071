#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"

enum { OPENCL = KZ_BACKEND_OPENCL, CUDA = KZ_BACKEND_CUDA, GPU = OPENCL | CUDA, ALL = GPU | KZ_BACKEND_C };

/* Options with a short form have their letter as their key. */
enum {
  FIRST_LONG = 256, PARAM = FIRST_LONG, PRINT_PARAMS, LIST_DEVICES, CACHE_FILE, COMPILER_OPTION,
  DUMP_SOURCE, LOAD_SOURCE, DUMP_BINARY, LOAD_BINARY
};

static const struct {
  int key, backends;
  const char *name, *argument, *help;
} table[] = {
  {'e', ALL, "entry-point", "NAME", "Run this entry point, and not main."},
  {'b', ALL, "binary-output", NULL, "Print the results in the binary data format."},
  {'n', ALL, "no-print-result", NULL, "Do not print the results."},
  {'r', ALL, "runs", "COUNT", "Run this many times, after a warm-up run."},
  {'t', ALL, "write-runtime-to", "FILE", "Write each run's time there, in microseconds."},
  {'L', ALL, "log", NULL, "Report the device and the time of each phase."},
  {'D', ALL, "debugging", NULL, "Wait for and log each operation, then sum up the kernels."},
  {PARAM, ALL, "param", "NAME=VALUE", "Set a tuning parameter."},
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
  {'h', ALL, "help", NULL, "Print this help."},
};

static _Noreturn void print_help(const char *command, const kz_program *program, kz_backend backend) {
  printf("Usage: %s [OPTION]... < INPUT\n\n", command);
  puts("Reads an entry point's arguments from standard input, runs it, and prints its results.\n\nOptions:");
  for (int i = 0; i < KZ_COUNT(table); i++) {
    if (!(table[i].backends & backend)) continue;
    if (table[i].key < FIRST_LONG) printf("  -%c, ", table[i].key);
    else printf("      ");
    int width = printf("--%s %s", table[i].name, table[i].argument ? table[i].argument : "");
    printf("%*s%s\n", 27 - width, "", table[i].help);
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
    printf("%s (default %" PRId64 ")\n", program->tunables[i].name, program->tunables[i].value);
  exit(0);
}

static int64_t parse_count(const char *text, int least, const char *what) {
  char *end;
  errno = 0;
  int64_t count = strtoll(text, &end, 10);
  if (errno || end == text || *end || count < least)
    kz_die("%s must be a whole number from %d up, not \"%s\".", what, least, text);
  return count;
}

static void set_tunable(kz_options *options, const kz_program *program, const char *assignment) {
  const char *equals = strrchr(assignment, '=');
  if (!equals) kz_die("--param needs NAME=VALUE, not \"%s\".", assignment);
  int length = equals - assignment;
  for (int i = 0; i < program->tunable_count; i++) {
    const char *name = program->tunables[i].name;
    if (strncmp(name, assignment, length) || name[length]) continue;
    options->tuned[i] = parse_count(equals + 1, 0, name);
    return;
  }
  kz_die("There is no tuning parameter \"%.*s\". --print-params lists them.", length, assignment);
}

kz_options kz_parse_options(int argc, char **argv, const kz_program *program, kz_backend backend) {
  struct option long_forms[KZ_COUNT(table) + 1] = {{0}}, *long_form = long_forms;
  char letters[2 * KZ_COUNT(table) + 1] = "", *letter = letters;
  for (int i = 0; i < KZ_COUNT(table); i++) {
    if (!(table[i].backends & backend)) continue;
    int takes = table[i].argument ? required_argument : table[i].key == LIST_DEVICES ? optional_argument : no_argument;
    *long_form++ = (struct option){table[i].name, takes, NULL, table[i].key};
    if (table[i].key < FIRST_LONG) letter += sprintf(letter, "%c%s", table[i].key, table[i].argument ? ":" : "");
  }

  kz_options options = {.entry_point = "main"};
  options.compiler_options = kz_zeroed(argc, sizeof(char *));
  options.tuned = kz_zeroed(program->tunable_count, sizeof(int64_t));
  for (int i = 0; i < program->tunable_count; i++) options.tuned[i] = program->tunables[i].value;

  for (int key; (key = getopt_long(argc, argv, letters, long_forms, NULL)) != -1;) {
    switch (key) {
    case 'e': options.entry_point = optarg; break;
    case 'b': options.binary_output = true; break;
    case 'n': options.no_output = true; break;
    case 'r': options.runs = parse_count(optarg, 1, "The number of runs"); break;
    case 't': options.times_file = optarg; break;
    case 'L': options.logging = true; break;
    case 'D': options.logging = options.debugging = true; break;
    case 'd': options.device = optarg; break;
    case 'p': options.platform = optarg; break;
    case PARAM: set_tunable(&options, program, optarg); break;
    case CACHE_FILE: options.cache_file = optarg; break;
    case COMPILER_OPTION: options.compiler_options[options.compiler_option_count++] = optarg; break;
    case DUMP_SOURCE: options.dump_source = optarg; break;
    case LOAD_SOURCE: options.load_source = optarg; break;
    case DUMP_BINARY: options.dump_binary = optarg; break;
    case LOAD_BINARY: options.load_binary = optarg; break;
    case LIST_DEVICES:
      if (optarg && strcmp(optarg, "json")) kz_die("--list-devices takes \"json\" or nothing, not \"%s\".", optarg);
      options.list_devices = optarg ? KZ_LIST_JSON : KZ_LIST_TEXT;
      break;
    case PRINT_PARAMS: print_tunables(program);
    case 'h': print_help(argv[0], program, backend);
    default: fprintf(stderr, "%s --help lists the options.\n", argv[0]); exit(1);
    }
  }
  if (optind < argc) kz_die("Unexpected argument \"%s\". Values are read from standard input.", argv[optind]);
  return options;
}
