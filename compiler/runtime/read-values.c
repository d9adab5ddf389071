#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "context.h"
#include "numerals.h"
#include "values.h"

enum { END = -1, MOST_RANK = 255 };

typedef struct {
  unsigned char *at, *end;
  bool ended, saw_binary; /* Lines mean nothing after binary data. */
  int64_t line;
  kz_context *context;
  int descriptor;
  const kz_entry_point *entry;
  int position; /* Of the parameter being read. */
  const kz_parameter *parameter;
  char word[KZ_LONGEST_NUMERAL + 1], phrase[MOST_RANK * 22 + 1];
  char *elements; /* Those of a text array, whose size is known only at its end. */
  size_t element_bytes, element_room;
  unsigned char window[1 << 16];
  unsigned char piece[KZ_PIECE_BYTES];
} reader;

static _Noreturn KZ_PRINTS(2) void reject(reader *r, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  kz_bytes message;
  FILE *file = kz_open_text(&message);
  fputs("Bad input", file);
  if (r->position < r->entry->parameter_count) {
    const char *name = r->parameter->name;
    fprintf(file, " for argument %d of %s (%s%s%s)", r->position + 1, r->entry->name, name, *name ? ": " : "",
            r->parameter->type);
  }
  if (!r->saw_binary) fprintf(file, " on line %" PRId64, r->line);
  fputs(": ", file);
  vfprintf(file, format, arguments);
  fputc('.', file);
  va_end(arguments);
  fclose(file);
  kz_throw(KZ_OTHER_ERROR, message.data);
}

/* Formats part of a message. */
#define PHRASE(r, ...) (snprintf((r)->phrase, sizeof(r)->phrase, __VA_ARGS__), (r)->phrase)

/* ---- Bytes ---- */

static size_t read_some(reader *r, void *to, size_t bytes) {
  while (!r->ended) {
    ssize_t count = read(r->descriptor, to, bytes);
    if (count > 0) return count;
    if (count < 0 && errno != EINTR) kz_die("Cannot read the input: %s.", strerror(errno));
    r->ended = count == 0;
  }
  return 0;
}

static int refill(reader *r, int ahead) {
  size_t kept = r->end - r->at;
  r->at = memmove(r->window, r->at, kept);
  while (kept <= (size_t)ahead && !r->ended) kept += read_some(r, r->window + kept, sizeof r->window - kept);
  r->end = r->at + kept;
  return kept > (size_t)ahead ? r->at[ahead] : END;
}

static inline int peek(reader *r, int ahead) { return r->end - r->at > ahead ? r->at[ahead] : refill(r, ahead); }

static bool skip_text(reader *r, const char *text) {
  int length = 0;
  for (; text[length]; length++)
    if (peek(r, length) != (unsigned char)text[length]) return false;
  r->at += length;
  return true;
}

/* Skips spaces (no-break ones too), comments and byte-order marks, and returns what follows. */
static int skip_space(reader *r) {
  for (;;) {
    int c = peek(r, 0);
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      r->line += c == '\n';
      r->at++;
    } else if (c == '-' && peek(r, 1) == '-') {
      while ((c = peek(r, 0)) != END && c != '\n' && c != '\r') r->at++;
    } else if (c < 128 || !(skip_text(r, "\xef\xbb\xbf") || skip_text(r, "\xc2\xa0"))) {
      return c;
    }
  }
}

/* ---- Text ---- */

static bool is_in_word(int c) {
  return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '.' || c == '-' || c == '+' || c == '_';
}

static int read_word(reader *r) {
  int length = 0;
  for (int c; is_in_word(c = peek(r, 0)) && !(c == '-' && peek(r, 1) == '-'); r->at++) {
    if (length == KZ_LONGEST_NUMERAL) reject(r, "a number is longer than %d characters", KZ_LONGEST_NUMERAL);
    r->word[length++] = c;
  }
  r->word[length] = 0;
  return length;
}

static _Noreturn void reject_next(reader *r, const char *expected) {
  int c = skip_space(r);
  if (c == END) reject(r, "expected %s, but the input ended", expected);
  if (skip_text(r, "\xff\xfe") || skip_text(r, "\xfe\xff") || c == 0)
    reject(r, "this is UTF-16 or some other binary data; save text as UTF-8");
  if (skip_text(r, "\x1f\x8b")) reject(r, "this is compressed with gzip; unpack it first");
  if (skip_text(r, "\xe2\x88\x92") || skip_text(r, "\xe2\x80\x93"))
    reject(r, "found a typographic minus or dash; write \"-\"");
  if (c == 'b' && peek(r, 1) == KZ_BINARY_VERSION) reject(r, "expected %s, but found a binary value", expected);
  if (read_word(r)) reject(r, "expected %s, but found \"%.40s\"", expected, r->word);
  if (c < ' ' || c > '~') reject(r, "expected %s, but found the byte 0x%02x", expected, c);
  const char *hint = c == ',' ? " (spaces separate arguments, and a point starts a fraction)" : "";
  reject(r, "expected %s, but found \"%c\"%s", expected, c, hint);
}

static void expect(reader *r, char c) {
  if (skip_space(r) != c) reject_next(r, (char[]){'"', c, '"', 0});
  r->at++;
}

static kz_argument read_text_scalar(reader *r, kz_element element) {
  const char *type = kz_elements[element].name;
  skip_space(r);
  int length = read_word(r);
  if (length == 0) reject_next(r, PHRASE(r, "a value of type %s", type));
  kz_argument scalar = {.u64 = 0};
  kz_parse_outcome outcome = kz_parse_scalar(r->word, length, element, &scalar);
  if (outcome == KZ_DOES_NOT_FIT) reject(r, "%.40s does not fit in %s", r->word, type);
  if (outcome == KZ_OTHER_TYPE) reject(r, "%.40s does not have type %s", r->word, type);
  if (outcome == KZ_MALFORMED) reject(r, "expected a value of type %s, but found \"%.40s\"", type, r->word);
  return scalar;
}

static void append_element(reader *r) {
  kz_argument scalar = read_text_scalar(r, r->parameter->element);
  if (r->element_bytes + sizeof scalar > r->element_room)
    r->elements = kz_resized(r->elements, r->element_room = 2 * r->element_room + 4096);
  memcpy(r->elements + r->element_bytes, &scalar, sizeof scalar);
  r->element_bytes += kz_elements[r->parameter->element].bytes;
}

/* `shape` has `rank` sizes, each -1 until a row has shown it. */
static void read_rows(reader *r, int64_t *shape, int rank) {
  if (skip_space(r) != '[') reject_next(r, "\"[\" to start an array");
  r->at++;
  int64_t count = 0;
  for (int c; (c = skip_space(r)) != ']'; count++) {
    if (rank > 1) read_rows(r, shape + 1, rank - 1);
    else if (c == '[') reject(r, "the array has too many dimensions");
    else append_element(r);
    if ((c = skip_space(r)) == ',') r->at++;
    else if (c != ']') reject_next(r, "\",\" or \"]\"");
  }
  r->at++;
  if (count == 0 && rank > 1)
    reject(r, "an empty array needs its whole shape, as in empty([0][3]%s)", kz_elements[r->parameter->element].name);
  if (*shape >= 0 && *shape != count)
    reject(r, "the array is irregular: a row has length %" PRId64 ", and an earlier one %" PRId64, count, *shape);
  *shape = count;
}

static void check_type(reader *r, int rank, const int64_t *shape, const char *element) {
  if (rank == r->parameter->rank && !strcmp(element, kz_elements[r->parameter->element].name)) return;
  char *end = r->phrase;
  *end = 0;
  for (int i = 0; i < rank; i++) end += sprintf(end, "[%" PRId64 "]", shape[i]);
  reject(r, "the value has type %s%.40s", r->phrase, element);
}

/* What follows the word in `empty([2][0]i32)`. */
static void read_empty(reader *r, int64_t *shape) {
  int64_t sizes[MOST_RANK];
  int rank = 0;
  for (expect(r, '('); rank < MOST_RANK && skip_space(r) == '['; expect(r, ']')) {
    r->at++;
    if ((sizes[rank++] = read_text_scalar(r, KZ_I64).i64) < 0) reject(r, "a size is negative");
  }
  if (!read_word(r)) reject_next(r, "a type");
  check_type(r, rank, sizes, r->word);
  expect(r, ')');
  if (kz_value_bytes(KZ_U8, rank, sizes) != 0) reject(r, "an empty array needs a size that is 0");
  memcpy(shape, sizes, rank * sizeof *sizes);
}

static void read_text_array(reader *r, kz_value *value) {
  r->element_bytes = 0;
  for (int i = 0; i < r->parameter->rank; i++) value->shape[i] = -1;
  if (skip_text(r, "empty")) read_empty(r, value->shape);
  else read_rows(r, value->shape, r->parameter->rank);
  kz_replace(r->context, &value->as.buffer, r->element_bytes, KZ_NO_SITE);
  /* The elements move from their end, which is then given back, so that the host never holds the array twice. */
  for (size_t left = r->element_bytes; left > 0;) {
    size_t start = (left - 1) / KZ_PIECE_BYTES * KZ_PIECE_BYTES;
    kz_write(r->context, value->as.buffer, start, r->elements + start, left - start, KZ_NO_SITE);
    if ((left = start) > 0) r->elements = kz_resized(r->elements, r->element_room = left);
  }
}

/* ---- Binary ---- */

static void read_bytes(reader *r, void *to, size_t bytes) {
  size_t done = kz_min(bytes, r->end - r->at);
  memcpy(to, r->at, done);
  r->at += done;
  while (done < bytes && !r->ended) done += read_some(r, (char *)to + done, bytes - done);
  if (done < bytes) reject(r, "the input ends in the middle of a binary value");
}

static void read_elements(reader *r, void *to, size_t bytes) {
  read_bytes(r, to, bytes);
  unsigned char all = 0;
  if (r->parameter->element == KZ_BOOL)
    for (size_t i = 0; i < bytes; i++) all |= ((unsigned char *)to)[i];
  if (all > 1) reject(r, "a bool is neither 0 nor 1");
}

static void read_binary(reader *r, kz_value *value) {
  struct {
    unsigned char letter, version, rank;
    char type[5];
  } header = {0};
  r->saw_binary = true;
  read_bytes(r, &header, sizeof header - 1);
  if (header.version != KZ_BINARY_VERSION)
    reject(r, "the binary format's version is %d, and not %d", header.version, KZ_BINARY_VERSION);
  if (strlen(header.type) != sizeof header.type - 1) reject(r, "a binary value's header is damaged");
  int64_t shape[MOST_RANK];
  read_bytes(r, shape, header.rank * sizeof *shape);
  check_type(r, header.rank, shape, header.type + strspn(header.type, " "));
  for (int i = 0; i < header.rank; i++)
    if ((value->shape[i] = shape[i]) < 0) reject(r, "a size is negative");

  int64_t bytes = kz_value_bytes(r->parameter->element, header.rank, shape);
  if (header.rank == 0) {
    read_elements(r, &value->as, bytes);
    return;
  }
  kz_replace(r->context, &value->as.buffer, bytes, KZ_NO_SITE);
  for (int64_t done = 0; done < bytes; done += KZ_PIECE_BYTES) {
    int64_t part = kz_min(bytes - done, KZ_PIECE_BYTES);
    read_elements(r, r->piece, part);
    kz_write(r->context, value->as.buffer, done, r->piece, part, KZ_NO_SITE);
  }
}

static void read_value(reader *r, kz_value *value) {
  const kz_parameter *parameter = r->parameter;
  if (skip_space(r) == 'b' && peek(r, 1) < '\t') read_binary(r, value);
  else if (parameter->rank > 0) read_text_array(r, value);
  else value->as = read_text_scalar(r, parameter->element);
  if (parameter->rank == 0 && parameter->element == KZ_F16) value->as.f32 = kz_half_from_bits(value->as.u16);
}

static void read_all(reader *r, kz_value *arguments) {
  const kz_entry_point *entry = r->entry;
  int count = entry->parameter_count;
  bool is_typed = isatty(r->descriptor);
  for (; r->position < count; r->position++) {
    r->parameter = &entry->parameters[r->position];
    if (is_typed && r->end - r->at <= 1)
      fprintf(stderr, "%s: %s = ", *r->parameter->name ? r->parameter->name : "_", r->parameter->type);
    read_value(r, &arguments[r->position]);
  }
  if (!is_typed && skip_space(r) != END)
    reject_next(r, PHRASE(r, "no more than the %d argument%s of %s", count, count == 1 ? "" : "s", entry->name));
}

void kz_read_arguments(kz_context *context, int descriptor, const kz_entry_point *entry, kz_value *arguments) {
  if (entry->parameter_count == 0) return;
  reader *r = kz_zeroed(1, sizeof *r);
  r->at = r->end = r->window;
  r->line = 1;
  r->context = context;
  r->descriptor = descriptor;
  r->entry = entry;
  kz_handler handler;
  KZ_TRY(&handler) read_all(r, arguments);
  free(r->elements);
  free(r);
  if (kz_end_try(&handler)) kz_throw(handler.status, handler.message);
}
