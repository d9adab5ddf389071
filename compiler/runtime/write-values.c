#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "context.h"
#include "numerals.h"
#include "values.h"

typedef struct {
  kz_context *context;
  int descriptor;
  kz_element element;
  kz_buffer *buffer;
  int64_t offset, bytes_left; /* Of the array's part that has not been fetched. */
  char *next, *end;           /* In `piece`. */
  char *at;                   /* In `text`. */
  char text[1 << 16];
  int64_t piece[KZ_PIECE_BYTES / 8];
} writer;

static void send(const writer *w, const void *data, size_t bytes) {
  if (!kz_write_all(w->descriptor, data, bytes)) kz_die("Cannot write the results: %s.", strerror(errno));
}

static void flush(writer *w) {
  send(w, w->text, w->at - w->text);
  w->at = w->text;
}

/* Where to put one scalar and the punctuation around it. */
static char *room(writer *w) {
  if (w->text + sizeof w->text - w->at < 2 * KZ_LONGEST_PRINTED) flush(w);
  return w->at;
}

static void put(writer *w, const void *data, size_t bytes) { w->at = mempcpy(room(w), data, bytes); }

static void fetch_piece(writer *w) {
  int64_t bytes = kz_min(w->bytes_left, KZ_PIECE_BYTES);
  kz_read(w->context, w->piece, w->buffer, w->offset, bytes, KZ_NO_SITE);
  w->offset += bytes;
  w->bytes_left -= bytes;
  w->next = (char *)w->piece;
  w->end = w->next + bytes;
}

static void print_rows(writer *w, const int64_t *shape, int rank) {
  if (rank == 0) {
    if (w->next == w->end) fetch_piece(w);
    w->at = kz_print_scalar(room(w), w->element, w->next);
    w->next += kz_elements[w->element].bytes;
    return;
  }
  put(w, "[", 1);
  for (int64_t i = 0; i < *shape; i++) {
    if (i > 0) put(w, ", ", 2);
    print_rows(w, shape + 1, rank - 1);
  }
  put(w, "]", 1);
}

static void print_text(writer *w, const int64_t *shape, int rank) {
  if (rank == 0 || w->bytes_left > 0) {
    print_rows(w, shape, rank);
  } else {
    put(w, "empty(", 6);
    for (int i = 0; i < rank; i++) {
      char *to = room(w);
      w->at = to + sprintf(to, "[%" PRId64 "]", shape[i]);
    }
    w->at = stpcpy(stpcpy(room(w), kz_elements[w->element].name), ")");
  }
  put(w, "\n", 1);
}

static void print_binary(writer *w, const int64_t *shape, int rank) {
  char header[8];
  put(w, header, sprintf(header, "b%c%c%4s", KZ_BINARY_VERSION, rank, kz_elements[w->element].name));
  for (int i = 0; i < rank; i++) put(w, &shape[i], sizeof *shape);
  put(w, w->next, w->end - w->next);
  while (w->bytes_left > 0) {
    flush(w);
    fetch_piece(w);
    send(w, w->next, w->end - w->next);
  }
}

/* A scalar is put straight in `piece`. */
static void start_value(writer *w, const kz_parameter *result, const kz_value *value) {
  int element_bytes = kz_elements[result->element].bytes;
  w->element = result->element;
  w->next = w->end = (char *)w->piece;
  if (result->rank > 0) {
    w->buffer = value->as.buffer;
    w->offset = value->offset * element_bytes;
    w->bytes_left = kz_value_bytes(result->element, result->rank, value->shape);
  } else {
    kz_argument scalar = value->as;
    if (result->element == KZ_F16) scalar.u16 = kz_half_to_bits(scalar.f32);
    w->end = mempcpy(w->piece, &scalar, element_bytes);
  }
}

static void write_all(writer *w, bool is_binary, int count, const kz_parameter *types, const kz_value *values) {
  for (int i = 0; i < count; i++) {
    if (types[i].element == KZ_OPAQUE) {
      fprintf(stderr, "Result %d is not printed: values of type %s have no external representation.\n", i + 1,
              types[i].type);
      continue;
    }
    start_value(w, &types[i], &values[i]);
    (is_binary ? print_binary : print_text)(w, values[i].shape, types[i].rank);
  }
  flush(w);
}

void kz_write_values(kz_context *context, int descriptor, bool is_binary, int count, const kz_parameter *types,
                     const kz_value *values) {
  writer *w = kz_resized(NULL, sizeof *w);
  w->context = context;
  w->descriptor = descriptor;
  w->at = w->text;
  w->bytes_left = 0;
  kz_handler handler;
  KZ_TRY(&handler) write_all(w, is_binary, count, types, values);
  free(w);
  if (kz_end_try(&handler)) kz_throw(handler.status, handler.message);
}

void kz_trace(kz_context *context, const char *label, kz_element element, int rank, const kz_value *value) {
  FILE *file = fileno(context->log) < 0 ? stderr : context->log;
  fprintf(file, "%s: ", label);
  fflush(file);
  kz_write_values(context, fileno(file), false, 1, &(kz_parameter){.element = element, .rank = rank}, value);
}
