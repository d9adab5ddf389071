/*
 * What the multicore back end adds to `host.c`: a team of threads that run the chunks of sweeps.
 *
 * A thread that meets a sweep opens a job, works on it, and helps with other jobs until its own is done. A job's chunks
 * are dealt into a lane for each thread, so a thread meets the same part of an array in one sweep after another. With
 * its own lane empty, it takes from the others.
 */
#include "multicore.h"

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "host.h"

const kz_backend kz_the_backend = KZ_BACKEND_MULTICORE;

/* Processors fetch cache lines in pairs. */
#define APART _Alignas(128)

enum {
  CHUNKS_PER_THREAD = 4,
  UNEVEN_FACTOR = 8,        /* So many times more chunks, when iterations differ in length. */
  CHUNK_WORK = 16384,       /* Estimated operations that take about as long as handing a chunk to another thread. */
  ATOMICS_PER_CHUNK = 512,  /* Atomic updates that take as long. */
  BIN_WORK = 8,             /* Of clearing and merging one bin of one copy. */
  MOST_COPIED_BINS = 1 << 26,
  JOBS = 64,                /* One bit each. */
  LOCK_BITS = 10,
  SPELLS = 16,              /* Of one thread in one sweep, that a timeline tells apart. */
  SPINS = 1 << 11,          /* Before a waiting thread begins to offer its core to others. */
  WAKEFUL_NS = 1000 * 1000, /* Before an idle thread sleeps. */
};

typedef struct {
  APART _Atomic int64_t next;
  int64_t end;
} lane;

typedef struct {
  APART kz_task *task;
  const kz_argument *captured;
  int64_t width, chunks, slack;
  lane *lanes;
  _Atomic int64_t first_failed; /* Chunks after this one need not run. */
  kz_status status;
  char *message;
  APART _Atomic int visitors; /* Threads that may be looking at the job, which is not reused until they have left. */
} job;

/* A thread's stay in a job. */
typedef struct {
  job *job;
  int64_t chunk;
} visit;

typedef struct {
  APART _Atomic bool is_held;
} lock;

/* Chunks run in a context of their thread's own, which has its own pool and records no events. */
typedef struct {
  APART kz_context context;
  int number;
  visit *visit;
  lock *held;
  pthread_t thread;
  bool has_thread;
  int spell_count;
  struct {
    int64_t start, end;
  } spells[SPELLS];
} worker;

typedef struct kz_team {
  int size;
  worker *workers; /* The first is the thread that calls the entry point. */
  double chunk_work;
  APART _Atomic uint64_t open; /* The jobs that may have chunks left. */
  APART _Atomic uint64_t taken;
  _Atomic int sleepers;
  bool notes_spells;
  _Atomic bool is_ending;
  pthread_mutex_t mutex; /* For sleeping, and for recording a failure. */
  pthread_cond_t job_opened;
  job jobs[JOBS];
  lock locks[1 << LOCK_BITS];
} kz_team;

static void *zeroed_apart(kz_context *context, size_t count, size_t size) {
  return (void *)(((uintptr_t)kz_owned(context, count + 1, size) + 127) & -(uintptr_t)128);
}

/* One turn of a wait. Returns whether the wait has become long. */
static bool relax(int *turns) {
  if (*turns == SPINS) {
    sched_yield();
    return true;
  }
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
  ++*turns;
  return false;
}

/* ---- Cutting ---- */

/* How many chunks would keep busy the threads that this code can count on. Each enclosing sweep divides it. */
static int64_t slack_of(kz_context *context) {
  kz_team *team = context->team;
  if (!context->is_worker) return team->size > 1 ? CHUNKS_PER_THREAD * team->size : 1;
  worker *self = (worker *)context;
  return self->held ? 1 : self->visit->job->slack;
}

static int64_t at_most(int64_t count, double limit) { return limit < count ? (int64_t)limit : count; }

int64_t kz_chunk_count(kz_context *context, int64_t width, double work, bool is_uneven) {
  kz_team *team = context->team;
  if (work < 2 * team->chunk_work) return 1;
  int64_t slack = slack_of(context);
  int64_t chunks = at_most(is_uneven && slack > 1 ? slack * UNEVEN_FACTOR : slack, work / team->chunk_work);
  if (chunks >= width) return kz_max(width, 1);
  return chunks < team->size ? chunks : chunks - chunks % team->size;
}

/* Atomic updates are slow, and slower still on a popular bin, so copies win even if they occupy only some threads. */
int64_t kz_copy_count(kz_context *context, int64_t width, int64_t chunks, double work, double bins) {
  kz_team *team = context->team;
  int64_t threads = kz_min(chunks, (slack_of(context) + CHUNKS_PER_THREAD - 1) / CHUNKS_PER_THREAD);
  int64_t copies = at_most(at_most(threads, work / (BIN_WORK * (bins + 1))), MOST_COPIED_BINS / (bins + 1));
  copies = kz_max(copies, 1);
  double shared_work = work + width * team->chunk_work / ATOMICS_PER_CHUNK;
  bool is_better_shared = shared_work / threads < work / copies && (copies == 1 || 4 * copies < threads);
  return is_better_shared ? 0 : copies;
}

bool kz_should_nest(kz_context *context, int64_t width, double inner_work) {
  kz_team *team = context->team;
  return inner_work >= 2 * team->chunk_work && width < slack_of(context);
}

/* Long chunks start on whole cache lines. */
static int64_t start_of(const job *j, int64_t chunk) {
  if (chunk == j->chunks) return j->width;
  int64_t size = j->width / j->chunks, start = chunk * size + kz_min(chunk, j->width % j->chunks);
  return size < 1024 ? start : start & -64;
}

/* ---- Running ---- */

/* Keeps the error of the earliest chunk. */
static void abandon_chunk(worker *self, kz_handler *handler) {
  kz_team *team = self->context.team;
  job *j = self->visit->job;
  char *unwanted = handler->message;
  if (self->held) kz_unlock(&self->context);
  pthread_mutex_lock(&team->mutex);
  if (self->visit->chunk < j->first_failed) {
    unwanted = j->first_failed < j->chunks ? j->message : NULL;
    j->first_failed = self->visit->chunk;
    j->status = handler->status;
    j->message = handler->message;
  }
  pthread_mutex_unlock(&team->mutex);
  free(unwanted);
}

static __attribute__((noinline)) void empty_lanes(worker *self, job *j) {
  kz_team *team = self->context.team;
  for (int i = 0; i < team->size; i++) {
    lane *l = &j->lanes[(self->number + i) % team->size];
    for (int64_t chunk; l->next < l->end && (chunk = l->next++) < l->end && chunk < j->first_failed;) {
      self->visit->chunk = chunk;
      j->task(&self->context, j->captured, chunk, start_of(j, chunk), start_of(j, chunk + 1));
    }
  }
}

/* After a chunk fails, those before it must still run: one of them may fail too, as it would have on one thread. */
static void work_on(worker *self, job *j) {
  visit *outer = self->visit, this;
  this.job = j;
  this.chunk = -1;
  self->visit = &this;
  int64_t start = self->context.team->notes_spells && !outer ? kz_now() : 0;
  for (kz_handler handler;; abandon_chunk(self, &handler)) {
    KZ_TRY(&handler) empty_lanes(self, j);
    if (!kz_end_try(&handler)) break;
  }
  self->visit = outer;
  if (!start || this.chunk < 0) return;
  if (self->spell_count < SPELLS) self->spells[self->spell_count++].start = start;
  self->spells[self->spell_count - 1].end = kz_now();
}

static void close_job(kz_team *team, uint64_t bit) {
  if (team->open & bit) team->open &= ~bit;
}

/* Returns whether there was an open job. */
static bool help(worker *self) {
  kz_team *team = self->context.team;
  uint64_t open = team->open, bit = open & -open;
  if (!open) return false;
  job *j = &team->jobs[__builtin_ctzll(open)];
  j->visitors++;
  if (team->open & bit) {
    work_on(self, j);
    close_job(team, bit);
  }
  j->visitors--;
  return true;
}

/* Returns the bit of an unused job, or 0. */
static uint64_t take_job(kz_team *team) {
  for (uint64_t taken = team->taken;;) {
    uint64_t bit = ~taken & (taken + 1);
    if (!bit || atomic_compare_exchange_weak(&team->taken, &taken, taken | bit)) return bit;
  }
}

static void share_out(worker *self, job *j, uint64_t bit) {
  kz_team *team = self->context.team;
  team->open |= bit;
  if (team->sleepers > 0) {
    pthread_mutex_lock(&team->mutex);
    pthread_cond_broadcast(&team->job_opened);
    pthread_mutex_unlock(&team->mutex);
  }
  work_on(self, j);
  close_job(team, bit);
  for (int turns = 0; j->visitors > 0;)
    if (!help(self)) relax(&turns);
}

/* What chunks allocated counts towards the program's peak, as if every thread had reached its own at once. */
static void gather_peaks(kz_context *context, int64_t start) {
  kz_team *team = context->team;
  int64_t bytes = 0;
  for (int i = 0; i < team->size; i++) {
    int64_t *peak = &team->workers[i].context.pool.peak_bytes;
    bytes += *peak;
    if (*peak) *peak = 0;
  }
  context->pool.peak_bytes = kz_max(context->pool.peak_bytes, context->pool.live_bytes + bytes);
  if (!start || bytes == 0) return;
  int64_t end = kz_now();
  kz_record(context, (kz_event){KZ_EVENT_REUSE, .reference = KZ_THREADS_SITE, start, start, bytes, (uintptr_t)team});
  kz_record(context, (kz_event){KZ_EVENT_FREE, .reference = KZ_THREADS_SITE, end, end, bytes, (uintptr_t)team});
}

/* Once the outermost job is over, when no other thread is working. */
static void record_spells(kz_context *context) {
  for (int i = 0; i < context->team->size; i++) {
    worker *w = &context->team->workers[i];
    for (int at = 0; at < w->spell_count; at++) kz_record_work(context, i, w->spells[at].start, w->spells[at].end);
    w->spell_count = 0;
  }
}

void kz_run_chunks(kz_context *context, kz_task *task, int64_t width, int64_t chunks, int64_t wanted,
                   const kz_argument *captured) {
  kz_team *team = context->team;
  if (chunks == 1) {
    if (wanted) task(context, captured, 0, 0, width);
    return;
  }
  worker *self = context->is_worker ? (worker *)context : &team->workers[0];
  bool is_timeline = context->measurement == KZ_TIMELINE;
  if (!context->is_worker && team->notes_spells != is_timeline) team->notes_spells = is_timeline;
  int64_t start = context->traces_memory ? kz_now() : 0;
  uint64_t bit = take_job(team);
  /* With every job taken, there is work enough for the others, and this thread runs the same chunks alone. */
  job alone, *j = bit ? &team->jobs[__builtin_ctzll(bit)] : &alone;
  lane lanes[team->size];
  int dealt = kz_min(team->size, wanted);
  for (int i = 0; i < team->size; i++) {
    atomic_init(&lanes[i].next, i * wanted / dealt);
    lanes[i].end = kz_min((i + 1) * wanted / dealt, wanted);
  }
  j->task = task;
  j->captured = captured;
  j->width = width;
  j->chunks = chunks;
  j->slack = (slack_of(context) + chunks - 1) / chunks;
  j->lanes = lanes;
  atomic_init(&j->first_failed, chunks);
  if (bit) share_out(self, j, bit);
  else work_on(self, j);
  kz_status status = j->first_failed < chunks ? j->status : KZ_SUCCESS;
  char *message = status ? j->message : NULL;
  team->taken &= ~bit;
  if (!context->is_worker) gather_peaks(context, start);
  if (is_timeline) record_spells(context);
  if (status) kz_throw(status, message);
}

/* ---- Locks ---- */

void kz_lock(kz_context *context, const void *element) {
  kz_team *team = context->team;
  lock *l = &team->locks[(uintptr_t)element * 0x9e3779b97f4a7c15u >> (64 - LOCK_BITS)];
  for (int turns = 0; l->is_held || atomic_exchange(&l->is_held, true);) relax(&turns);
  ((worker *)context)->held = l;
}

void kz_unlock(kz_context *context) {
  worker *self = (worker *)context;
  atomic_store_explicit(&self->held->is_held, false, memory_order_release);
  self->held = NULL;
}

/* ---- Threads ---- */

static void wait_for_job(kz_team *team) {
  int64_t deadline = 0;
  for (int turns = 0; !team->open && !team->is_ending;) {
    if (!relax(&turns)) continue;
    if (!deadline) deadline = kz_now() + WAKEFUL_NS;
    if (kz_now() < deadline) continue;
    /* A job that wakes this thread may be over before it looks, but more are likely to follow. */
    pthread_mutex_lock(&team->mutex);
    team->sleepers++;
    if (!team->open && !team->is_ending) pthread_cond_wait(&team->job_opened, &team->mutex);
    team->sleepers--;
    pthread_mutex_unlock(&team->mutex);
    return;
  }
}

static void *serve(void *starting) {
  enum { CRASH_STACK = 1 << 16 };
  worker *self = starting;
  kz_team *team = self->context.team;
  char crash_stack[CRASH_STACK];
  if (self->context.options.owns_process) sigaltstack(&(stack_t){.ss_sp = crash_stack, .ss_size = CRASH_STACK}, NULL);
  while (!team->is_ending)
    if (!help(self)) wait_for_job(team);
  return NULL;
}

static void stop_threads(void *ending) {
  kz_team *team = ending;
  pthread_mutex_lock(&team->mutex);
  team->is_ending = true;
  pthread_cond_broadcast(&team->job_opened);
  pthread_mutex_unlock(&team->mutex);
  for (int i = 0; i < team->size; i++)
    if (team->workers[i].has_thread) pthread_join(team->workers[i].thread, NULL);
}

/* The cores that the process may be scheduled on, or fewer if its container has time for only some. */
int kz_thread_count(const kz_options *options) {
  if (options->threads > KZ_MOST_THREADS) kz_die("The number of threads can be at most %d.", KZ_MOST_THREADS);
  if (options->threads) return options->threads;
  cpu_set_t allowed;
  int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) ? KZ_MOST_THREADS : CPU_COUNT(&allowed);
  int64_t quota, period;
  FILE *file = fopen("/sys/fs/cgroup/cpu.max", "r");
  if (!file) return cores;
  if (fscanf(file, "%" SCNd64 " %" SCNd64, &quota, &period) == 2) cores = kz_min(cores, (quota + period - 1) / period);
  fclose(file);
  return cores;
}

/* Where the system will not promise so much memory, a thread settles for less stack. */
static void start_thread(worker *w, size_t *stack_bytes) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  int error;
  for (;; *stack_bytes /= 8) {
    pthread_attr_setstacksize(&attributes, *stack_bytes);
    if (!(error = pthread_create(&w->thread, &attributes, serve, w)) || *stack_bytes < 8 << 20) break;
  }
  pthread_attr_destroy(&attributes);
  if (error)
    kz_die("Cannot start %d threads: %s. Ask for fewer with --num-threads.", w->context.team->size, strerror(error));
  w->has_thread = true;
}

void kz_start_threads(kz_context *context) {
  kz_team *team = context->team = zeroed_apart(context, 1, sizeof *team);
  team->size = context->description.compute_units;
  team->chunk_work = context->options.chunk_work ? context->options.chunk_work : CHUNK_WORK;
  team->workers = zeroed_apart(context, team->size, sizeof(worker));
  pthread_mutex_init(&team->mutex, NULL);
  pthread_cond_init(&team->job_opened, NULL);
  kz_own(context, team, stop_threads);
  /* Under a limit on address space, most of it is left for arrays. */
  struct rlimit space;
  getrlimit(RLIMIT_AS, &space);
  size_t stack_bytes = kz_min(KZ_STACK_BYTES, kz_max(space.rlim_cur / 8 / team->size, 1 << 20));
  for (int i = 0; i < team->size; i++) {
    team->workers[i] = (worker){*context, .number = i};
    team->workers[i].context.is_worker = true;
    context->next_worker = &team->workers[i].context;
    if (i > 0) start_thread(&team->workers[i], &stack_bytes);
  }
}
