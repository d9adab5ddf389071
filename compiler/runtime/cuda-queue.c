#include "cuda-queue.h"

#include <stdlib.h>
#include <string.h>

enum { KZ_CUDA_LAUNCH_CONSTANTS(KZ_DEFINE_CONSTANT) };
KZ_CUDA_LAUNCH_FUNCTIONS(KZ_DECLARE_FUNCTION)
KZ_CUDA_OVERLAP_FUNCTIONS(KZ_DECLARE_FUNCTION)

enum {
  BATCH_LAUNCHES = 60, /* Loops of few kernels divide it, so their batches repeat. */
  SLOTS = 1 << 12,
  MOST_GRAPHED_LAUNCHES = 1 << 14,
  HEADER_WORDS = sizeof(kz_cuda_launch) / 8,
};

/* A batch that has been seen. From the second time on it has a graph, and the words that this was made from. */
typedef struct {
  uint64_t hash, *words;
  size_t size;
  CUgraphExec graph;
} known_batch;

struct kz_launch_queue {
  CUstream stream;
  bool can_overlap;
  uint64_t *words; /* Each launch, followed by its arguments. */
  size_t size, capacity;
  int launches, known_count, graphed_launches;
  known_batch known[SLOTS];
};

/* The driver keeps a graph until its launches have finished. */
static void forget_batches(kz_launch_queue *queue) {
  for (int slot = 0; slot < SLOTS; slot++) {
    if (queue->known[slot].graph) cuGraphExecDestroy(queue->known[slot].graph);
    free(queue->known[slot].words);
  }
  memset(queue->known, 0, sizeof queue->known);
  queue->known_count = queue->graphed_launches = 0;
}

static void close_queue(void *closing) {
  kz_launch_queue *queue = closing;
  forget_batches(queue);
  free(queue->words);
}

kz_launch_queue *kz_open_launch_queue(kz_context *context, void *library, CUstream stream) {
  static const char owner[] = "The NVIDIA driver";
  kz_launch_queue *queue = kz_own(context, kz_owned(context, 1, sizeof *queue), close_queue);
  KZ_CUDA_LAUNCH_FUNCTIONS(KZ_LOAD_FUNCTION)
  int version;
  kz_check_cuda(cuDriverGetVersion(&version), "give its version");
  queue->stream = stream;
  queue->can_overlap = version >= 12030; /* Graphs allow it from then on. */
  if (queue->can_overlap) {
    KZ_CUDA_OVERLAP_FUNCTIONS(KZ_LOAD_FUNCTION)
  }
  return queue;
}

static unsigned send_launch(kz_launch_queue *queue, kz_cuda_launch launch, const uint64_t *arguments) {
  void *pointers[launch.argument_count + 1];
  for (int i = 0; i < launch.argument_count; i++) pointers[i] = (void *)&arguments[i];
  if (!launch.may_overlap || !queue->can_overlap)
    return cuLaunchKernel(launch.kernel, launch.blocks, 1, 1, launch.threads, 1, 1, launch.shared_bytes, queue->stream,
                          pointers, NULL);
  CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
  CUlaunchConfig config = {launch.blocks, 1, 1, launch.threads, 1, 1, launch.shared_bytes, queue->stream, &overlap, 1};
  return cuLaunchKernelEx(&config, launch.kernel, pointers, NULL);
}

static unsigned send_batch(kz_launch_queue *queue, size_t size) {
  unsigned status = 0;
  kz_cuda_launch launch;
  for (size_t at = 0; at < size && !status; at += HEADER_WORDS + launch.argument_count) {
    memcpy(&launch, queue->words + at, sizeof launch);
    status = send_launch(queue, launch, queue->words + at + HEADER_WORDS);
  }
  return status;
}

static void make_graph(kz_launch_queue *queue, known_batch *batch, size_t size) {
  static const char action[] = "make a graph of launches";
  CUgraph graph = NULL;
  kz_check_cuda(cuStreamBeginCapture_v2(queue->stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), action);
  unsigned sent = send_batch(queue, size), status = cuStreamEndCapture(queue->stream, &graph);
  if (!sent && !status) status = cuGraphInstantiateWithFlags(&batch->graph, graph, 0);
  if (graph) cuGraphDestroy(graph);
  kz_check_cuda(sent ? sent : status, action);
  batch->words = memcpy(kz_zeroed(size, 8), queue->words, 8 * size);
  batch->size = size;
}

/* Never 0, which marks a free slot. */
static uint64_t hash_words(const uint64_t *words, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at++) hash = ((hash << 23 | hash >> 41) ^ words[at]) * 0x9e3779b97f4a7c15;
  return hash | 1;
}

/* The batch's graph, unless this is the first time that it is seen. */
static CUgraphExec graph_for(kz_launch_queue *queue, size_t size, int launches) {
  if (queue->known_count >= SLOTS / 2 || queue->graphed_launches > MOST_GRAPHED_LAUNCHES) forget_batches(queue);
  uint64_t hash = hash_words(queue->words, size), slot = hash >> 40;
  while (queue->known[slot %= SLOTS].hash && queue->known[slot].hash != hash) slot++;
  known_batch *batch = &queue->known[slot];
  if (!batch->hash) {
    batch->hash = hash;
    queue->known_count++;
    return NULL;
  }
  if (!batch->graph) {
    make_graph(queue, batch, size);
    queue->graphed_launches += launches;
  }
  return batch->size == size && !memcmp(batch->words, queue->words, 8 * size) ? batch->graph : NULL;
}

void kz_flush_launches(kz_launch_queue *queue) {
  size_t size = queue->size;
  int launches = queue->launches;
  if (launches == 0) return;
  queue->size = queue->launches = 0;
  CUgraphExec graph = graph_for(queue, size, launches);
  kz_check_cuda(graph ? cuGraphLaunch(graph, queue->stream) : send_batch(queue, size), "launch a kernel");
}

bool kz_queue_launch(kz_launch_queue *queue, kz_cuda_launch launch, const uint64_t *arguments) {
  size_t end = queue->size + HEADER_WORDS + launch.argument_count;
  if (end > queue->capacity) {
    queue->words = kz_resized(queue->words, 2 * 8 * end);
    queue->capacity = 2 * end;
  }
  memcpy(queue->words + queue->size, &launch, sizeof launch);
  memcpy(queue->words + queue->size + HEADER_WORDS, arguments, 8 * launch.argument_count);
  queue->size = end;
  return ++queue->launches >= BATCH_LAUNCHES;
}

void kz_launch_now(kz_launch_queue *queue, kz_cuda_launch launch, const uint64_t *arguments) {
  kz_flush_launches(queue);
  launch.may_overlap = false;
  kz_check_cuda(send_launch(queue, launch, arguments), "launch a kernel");
}

void kz_launch_shaped_now(kz_launch_queue *queue, CUfunction kernel, const kz_shaped_launch *launch) {
  kz_flush_launches(queue);
  void *pointers[launch->argument_count + 1];
  for (int i = 0; i < launch->argument_count; i++) {
    const kz_written_argument *argument = &launch->arguments[i];
    pointers[i] = argument->buffer ? &argument->buffer->data : (void *)argument->value;
  }
  const int64_t *blocks = launch->blocks, *threads = launch->threads;
  kz_check_cuda(cuLaunchKernel(kernel, blocks[0], blocks[1], blocks[2], threads[0], threads[1], threads[2],
                               launch->shared_bytes, queue->stream, pointers, NULL),
                "launch the kernel");
}
