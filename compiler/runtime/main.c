/* An executable: reads an entry point's arguments, runs it once or many times, and prints its results. */
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "context.h"
#include "dump.h"
#include "values.h"

/* ---- Entry points and their values ---- */

static void refuse_opaque_parameters(const kz_entry_point *entry) {
  for (int i = 0; i < entry->parameter_count; i++)
    if (entry->parameters[i].element == KZ_OPAQUE)
      kz_die("%s takes a value of type %s. An executable can read only primitive values and arrays of them.",
             entry->name, entry->parameters[i].type);
}

static const kz_entry_point *find_entry_point(const kz_program *program, const char *name) {
  for (int i = 0; i < program->entry_point_count; i++) {
    const kz_entry_point *entry = &program->entry_points[i];
    if (strcmp(entry->name, name)) continue;
    refuse_opaque_parameters(entry);
    return entry;
  }
  if (program->entry_point_count == 0) kz_die("The program has no entry points. Define main, or use \"entry\".");
  fprintf(stderr, "Error: There is no entry point \"%s\". Choose one with -e:\n", name);
  for (int i = 0; i < program->entry_point_count; i++) fprintf(stderr, "  %s\n", program->entry_points[i].name);
  exit(1);
}

static kz_value *new_values(const kz_parameter *types, int count) {
  kz_value *values = kz_zeroed(count, sizeof *values);
  for (int i = 0; i < count; i++) values[i].shape = kz_zeroed(types[i].rank, sizeof(int64_t));
  return values;
}

/* ---- Repetitions ---- */

typedef struct {
  kz_context *context;
  const kz_entry_point *entry;
  kz_value *inputs, *arguments, *results; /* `arguments` has copies of the inputs that the entry point overwrites. */
  int output;
} job;

static void release_results(job *j) {
  for (int i = 0; i < j->entry->result_count; i++)
    if (j->entry->results[i].rank > 0) kz_release(j->context, &j->results[i].as.buffer);
}

static bool is_overwritten(const kz_parameter *parameter) { return parameter->consumed && parameter->rank > 0; }

static void prepare_arguments(job *j, bool is_last) {
  for (int i = 0; i < j->entry->parameter_count; i++) {
    j->arguments[i] = j->inputs[i];
    if (!is_overwritten(&j->entry->parameters[i]) || is_last) continue;
    kz_buffer *input = j->inputs[i].as.buffer, *copy = NULL;
    kz_replace(j->context, &copy, input->bytes, KZ_NO_SITE);
    kz_copy(j->context, copy, 0, input, 0, input->bytes, KZ_NO_SITE);
    j->arguments[i].as.buffer = copy;
  }
  if (kz_prepare_results) kz_prepare_results(j->context, j->results);
  kz_backend_finish(j->context);
}

/* The inputs that are kept only to be copied again, and so are not the program's memory. */
static int64_t spare_bytes(job *j) {
  int64_t bytes = 0;
  for (int i = 0; i < j->entry->parameter_count; i++)
    if (is_overwritten(&j->entry->parameters[i]) && j->arguments[i].as.buffer != j->inputs[i].as.buffer)
      bytes += j->inputs[i].as.buffer->bytes;
  return bytes;
}

/* To the profiler, each array that a call is given is allocated as the call begins. */
static void record_arguments(job *j, int64_t now) {
  int site = KZ_FIRST_PARAMETER_SITE;
  for (const kz_entry_point *earlier = j->context->program->entry_points; earlier < j->entry; earlier++)
    site -= earlier->parameter_count;
  for (int i = 0; i < j->entry->parameter_count; i++) {
    if (j->entry->parameters[i].rank == 0) continue;
    const kz_buffer *buffer = j->arguments[i].as.buffer;
    kz_record(j->context, (kz_event){KZ_EVENT_REUSE, .reference = site - i, now, now, buffer->bytes, (uintptr_t)buffer->data});
  }
  for (int i = 0; kz_prepare_results && i < j->entry->result_count; i++) {
    const kz_buffer *buffer = j->results[i].as.buffer;
    if (buffer) kz_record(j->context, (kz_event){KZ_EVENT_REUSE, .reference = i, now, now, buffer->bytes, (uintptr_t)buffer->data});
  }
}

/* Returns the time in nanoseconds. */
static int64_t repeat(job *j, int64_t number, kz_measurement measurement, bool is_last) {
  kz_context *context = j->context;
  kz_pool *pool = &context->pool;
  release_results(j);
  prepare_arguments(j, is_last);
  int64_t spare = spare_bytes(j);
  kz_measurement tracing = kz_max(measurement, KZ_UNTRACED);
  if (context->options.profiling) tracing = KZ_SYNCHRONOUS;
  kz_backend_measure(context, tracing);
  context->traces_memory = tracing != KZ_UNTRACED;
  context->captures = is_last && context->options.dump_folder;
  pool->peak_bytes = pool->live_bytes;

  kz_event event = {KZ_EVENT_BEGIN_REPETITION, measurement, .reference = number};
  /* Writing may wake the reader, which would open a timeline with a gap. The first call says at once that it began. */
  if (tracing != KZ_UNTRACED) kz_flush_events();
  event.start = event.end = kz_now();
  kz_record(context, event);
  if (tracing != KZ_UNTRACED && kz_has_event_stream()) record_arguments(j, event.start);
  if (number == 0) kz_flush_events();
  context->compile_time = 0;
  event.start = kz_now();
  j->entry->run(context, j->results, j->arguments);
  kz_backend_finish(context);
  event.end = kz_now();
  event.start += context->compile_time;

  kz_backend_measure(context, KZ_UNTRACED);
  context->traces_memory = false;
  event.kind = KZ_EVENT_END_REPETITION;
  event.bytes = pool->peak_bytes - spare;
  kz_record(context, event);
  for (int i = 0; i < j->entry->parameter_count; i++)
    if (is_overwritten(&j->entry->parameters[i])) kz_release(context, &j->arguments[i].as.buffer);
  return event.end - event.start;
}

/* A profiler shows the first call's results while the other repetitions run. */
static bool prints_first(void) { return getenv("KENAZ_PRINT_FIRST"); }

static void print_results(job *j) {
  const kz_options *options = &j->context->options;
  int64_t start = kz_now();
  if (!options->no_output)
    kz_write_values(j->context, j->output, options->binary_output, j->entry->result_count, j->entry->results, j->results);
  kz_record_span(j->context, KZ_EVENT_OUTPUT, start, 0, 0);
  kz_flush_events();
}

/* The first letters of the measurements, in their order. */
static const char measurement_letters[] = "wust";

/* A timeline that another follows is a rehearsal, which calls longer than this many nanoseconds do without. */
enum { LONGEST_REHEARSED = 100 * 1000 * 1000 };

static void run_repetitions(job *j, FILE *times) {
  kz_context *context = j->context;
  const char *plan = getenv("KENAZ_REPETITIONS"), *budget = getenv("KENAZ_UNTRACED_BUDGET_MS");
  if (plan && (!*plan || plan[strspn(plan, measurement_letters)]))
    kz_die("KENAZ_REPETITIONS is \"%s\", but must be one or more of the letters %s.", plan, measurement_letters);
  int64_t last = plan ? (int64_t)strlen(plan) - 1 : context->options.runs, done = 0, untraced_time = 0, latest = 0;

  for (int64_t i = 0; i <= last; i++) {
    kz_measurement measurement = i == 0 && last > 0 ? KZ_WARM_UP : KZ_UNTRACED;
    if (plan) measurement = strchr(measurement_letters, plan[i]) - measurement_letters;
    if (measurement == KZ_UNTRACED && budget && untraced_time > atof(budget) * 1e6) continue;
    if (measurement == KZ_TIMELINE && plan[i + 1] == plan[i] && latest > LONGEST_REHEARSED) continue;
    int64_t time = repeat(j, done++, measurement, i == last);
    if (done == 1 && prints_first()) print_results(j);
    if (measurement == KZ_UNTRACED) untraced_time += latest = time;
    if (measurement == KZ_UNTRACED && times) fprintf(times, "%" PRId64 "\n", (time + 500) / 1000);
    if (measurement != KZ_WARM_UP) continue;
    memset(context->kernel_totals, 0, context->program->kernel_count * sizeof *context->kernel_totals);
    context->report.count = 0;
  }
}

/* ---- The process ---- */

static void on_crash(int number) {
  static const char illegal[] = "Error: The program met an instruction that this processor lacks. "
                                "If it was built on another machine, build it again on this one.\n";
  if (number == SIGILL) kz_write_all(STDERR_FILENO, illegal, sizeof illegal - 1);
  kz_end_events(number);
}

/* The handler has its own stack, as the crash may be an overflow. */
static void keep_events_on_crash(void) {
  static char stack[1 << 16];
  static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTERM, SIGINT};
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_RESETHAND};
  for (int i = 0; i < KZ_COUNT(signals); i++)
    if (signals[i] == SIGILL || kz_has_event_stream()) sigaction(signals[i], &action, NULL);
}

static void run(job *j) {
  kz_context *context = j->context;
  const kz_options *options = &context->options;
  const kz_entry_point *entry = j->entry;
  j->inputs = new_values(entry->parameters, entry->parameter_count);
  j->arguments = kz_zeroed(entry->parameter_count, sizeof(kz_value));
  j->results = new_values(entry->results, entry->result_count);

  /* What kernels and drivers print must not get among the results. */
  j->output = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);

  int64_t start = kz_now();
  context->traces_memory = options->debugging || kz_has_event_stream();
  kz_read_arguments(context, STDIN_FILENO, entry, j->inputs);
  context->traces_memory = false;
  kz_backend_finish(context);
  kz_record_span(context, KZ_EVENT_INPUT, start, 0, context->pool.live_bytes);
  kz_flush_events();

  if (options->dumps_arguments) kz_dump_values(context, "argument", entry->parameter_count, entry->parameters, j->inputs);

  FILE *times = options->times_file ? fopen(options->times_file, "w") : NULL;
  if (options->times_file && !times) kz_die("Cannot write %s: %s.", options->times_file, strerror(errno));
  run_repetitions(j, times);
  if (times && fclose(times)) kz_die("Cannot write %s: %s.", options->times_file, strerror(errno));

  if (options->dumps_results) kz_dump_values(context, "result", entry->result_count, entry->results, j->results);
  if (!prints_first()) print_results(j);
  kz_backend_keep_code(context);
  if (options->debugging || (options->profiling && isatty(STDERR_FILENO))) kz_print_kernel_totals(context);
  else if (options->profiling) fprintf(stderr, "%s\n", (char *)kz_own(context, kz_take_report(context), free));
}

/* Linking `server.c` makes the executable a server. */
__attribute__((weak)) void kz_serve(kz_context *context);

/* In `standby.c`, which only CUDA has. */
__attribute__((weak)) int kz_stand_by(kz_context *context);

int main(int argc, char **argv) {
  static kz_context context;
  static job job = {&context};
  setvbuf(stderr, NULL, _IOLBF, 0);
  uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0)); /* A driver may set the process's locale. */
  context = kz_new_context(&kz_the_program, kz_parse_options(argc, argv, &kz_the_program, kz_the_backend, kz_serve));
  if (context.options.list_devices) {
    kz_print_devices(&context);
    return 0;
  }
  if (kz_stand_by && getenv("KENAZ_STAND_BY")) return kz_stand_by(&context);
  if (!kz_serve && !context.options.dump_source && !context.options.dump_binary)
    job.entry = find_entry_point(context.program, context.options.entry_point);
  kz_prepare_dumps(&context.options);
  kz_open_events();
  keep_events_on_crash();
  kz_open_context(&context);
  if (kz_serve) kz_serve(&context);
  else run(&job);
  return 0;
}
