#include "dump.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "numerals.h"
#include "values.h"

typedef struct {
  kz_context *context;
  const char *name, *path;
  kz_element element;
  int rank;
  const kz_value *value;
  int64_t bytes;
  FILE *file;
} dump;

#define PUT(d, type, ...) fwrite((type[]){__VA_ARGS__}, sizeof(type[]){__VA_ARGS__}, 1, (d)->file)

/* Opens the file, unless its format cannot hold the value. */
static void begin(dump *d, bool holds_f16, int most_dimensions, int64_t most_bytes) {
  const char *format = d->context->options.dump_format, *remedy = "--dump-format npy holds any value";
  if (d->element == KZ_F16 && !holds_f16) kz_die("Cannot write %s: .%s files have no f16. %s.", d->path, format, remedy);
  if (d->rank > most_dimensions)
    kz_die("Cannot write %s: it has %d dimensions, and .%s files hold %d. %s.", d->path, d->rank, format, most_dimensions, remedy);
  bool is_too_long = false;
  for (int i = 0; i < d->rank; i++) is_too_long |= !holds_f16 && d->value->shape[i] > INT32_MAX;
  if (is_too_long || d->bytes > most_bytes) kz_die("Cannot write %s: it is too large for a .%s file. %s.", d->path, format, remedy);
  if (!(d->file = fopen(d->path, "wb"))) kz_die("Cannot write %s: %s.", d->path, strerror(errno));
}

static void fetch(const dump *d, void *into, int64_t offset, int64_t bytes) {
  kz_argument scalar = d->value->as;
  if (d->rank > 0) {
    int64_t start = d->value->offset * kz_elements[d->element].bytes;
    kz_read(d->context, into, scalar.buffer, start + offset, bytes, KZ_NO_SITE);
    return;
  }
  if (d->element == KZ_F16) scalar.u16 = kz_half_to_bits(scalar.f32);
  memcpy(into, &scalar, bytes);
}

static void put_elements(const dump *d) {
  char *piece = kz_resized(NULL, KZ_PIECE_BYTES);
  for (int64_t at = 0; at < d->bytes && !ferror(d->file); at += KZ_PIECE_BYTES) {
    int64_t bytes = kz_min(d->bytes - at, KZ_PIECE_BYTES);
    fetch(d, piece, at, bytes);
    fwrite(piece, bytes, 1, d->file);
  }
  free(piece);
}

/* Counting from the innermost dimension. A value has as many more of size 1 as are asked for. */
static int64_t extent(const dump *d, int outward) { return outward < d->rank ? d->value->shape[d->rank - 1 - outward] : 1; }

static void write_npy(dump *d) {
  begin(d, true, INT32_MAX, INT64_MAX);
  char *header = kz_zeroed(128 + 24 * d->rank, 1), *end = header;
  char kind = d->element == KZ_BOOL ? 'b' : *kz_elements[d->element].name;
  int bytes = kz_elements[d->element].bytes;
  end += sprintf(end, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (", bytes == 1 ? '|' : '<', kind, bytes);
  for (int i = 0; i < d->rank; i++) end += sprintf(end, "%" PRId64 ", ", d->value->shape[i]);
  end += sprintf(end, ")}");
  int length = (10 + (end - header) + 64) / 64 * 64 - 10;
  fwrite("\x93NUMPY\1\0", 8, 1, d->file);
  PUT(d, uint16_t, length);
  fprintf(d->file, "%-*s\n", length - 1, header);
  free(header);
  put_elements(d);
}

static void write_tmp(dump *d) {
  static const int codes[] = {[KZ_F32] = 0, [KZ_F64] = 1, [KZ_U8] = 2,  [KZ_BOOL] = 2, [KZ_I8] = 3, [KZ_U16] = 4,
                              [KZ_I16] = 5, [KZ_U32] = 6, [KZ_I32] = 7, [KZ_U64] = 8,  [KZ_I64] = 9};
  begin(d, false, 4, INT64_MAX);
  PUT(d, int32_t, extent(d, 0), extent(d, 1), extent(d, 2), extent(d, 3), codes[d->element]);
  put_elements(d);
}

/* One strip for each plane. The tables that have an item for each plane follow the directory. */
static void write_tiff(dump *d) {
  enum { SHORT = 3, LONG = 4, MOST_TAGS = 12, TABLES = 8 + 2 + 12 * MOST_TAGS + 4 };
  uint32_t width = extent(d, 0), height = extent(d, 1), planes = extent(d, 2);
  if (d->rank <= 3 && (d->bytes == 0 || extent(d, 2) > UINT16_MAX))
    kz_die("Cannot write %s: an image has at least one pixel, and at most 65535 planes.", d->path);
  begin(d, false, 3, UINT32_MAX - (1 << 21));
  uint32_t data = TABLES + 5 * 4 * planes, plane_bytes = d->bytes / planes;
  uint32_t sample_format = kz_is_float(d->element) ? 3 : kz_is_signed(d->element) ? 2 : 1;
  const struct { uint32_t tag, type, count, first, step; } tags[] = {
    {256, LONG, 1, width}, {257, LONG, 1, height}, {258, SHORT, planes, 8 * kz_elements[d->element].bytes},
    {259, SHORT, 1, 1 /* No compression. */}, {262, SHORT, 1, 1 /* Zero is black. */},
    {273, LONG, planes, data, plane_bytes}, {277, SHORT, 1, planes}, {278, LONG, 1, height},
    {279, LONG, planes, plane_bytes}, {284, SHORT, 1, 2 /* Planar. */},
    {338, SHORT, planes - 1, 0 /* The further planes have no set meaning. */}, {339, SHORT, planes, sample_format},
  };
  uint8_t *head = kz_zeroed(data, 1), *entry = head + 10, *table = head + TABLES;
  memcpy(head, "II*\0\x08\0\0\0", 8);
  for (int i = 0; i < MOST_TAGS; i++) {
    if (tags[i].count == 0) continue;
    uint32_t size = tags[i].type == SHORT ? 2 : 4, offset = table - head;
    memcpy(entry, (uint32_t[]){tags[i].tag | tags[i].type << 16, tags[i].count}, 8);
    uint8_t *items = entry + 8;
    if (size * tags[i].count > 4) memcpy(items, &offset, 4), items = table, table += size * tags[i].count;
    for (uint32_t at = 0; at < tags[i].count; at++) memcpy(items + size * at, &(uint32_t){tags[i].first + at * tags[i].step}, size);
    entry += 12, head[8]++;
  }
  fwrite(head, data, 1, d->file);
  free(head);
  put_elements(d);
}

static int64_t padded(int64_t bytes) { return (bytes + 7) / 8 * 8; }

static void put_mat_part(const dump *d, int type, const void *data, int64_t bytes) {
  PUT(d, uint32_t, type, bytes);
  fwrite(data, bytes, 1, d->file);
  fwrite((char[8]){0}, padded(bytes) - bytes, 1, d->file);
}

/* MATLAB's first index varies fastest, so the elements are reordered, and an index means what it does in Futhark. */
static char *in_column_order(const dump *d) {
  int size = kz_elements[d->element].bytes;
  char *rows = kz_zeroed(d->bytes + 1, 1), *columns = kz_zeroed(d->bytes + 1, 1);
  if (d->bytes > 0) fetch(d, rows, 0, d->bytes);
  for (int64_t from = 0; from < d->bytes / size; from++) {
    int64_t to = 0, rest = from;
    for (int i = 0; i < d->rank; i++) to = to * extent(d, i) + rest % extent(d, i), rest /= extent(d, i);
    memcpy(columns + to * size, rows + from * size, size);
  }
  free(rows);
  return columns;
}

static void write_mat(dump *d) {
  enum { INT8 = 1, INT32 = 5, UINT32 = 6, MATRIX = 14, LOGICAL = 1 << 9, MOST_DIMENSIONS = 32 };
  static const struct { int type, array_class; } codes[] = {
    [KZ_I8] = {1, 8},   [KZ_U8] = {2, 9},    [KZ_I16] = {3, 10},  [KZ_U16] = {4, 11}, [KZ_I32] = {5, 12},
    [KZ_U32] = {6, 13}, [KZ_I64] = {12, 14}, [KZ_U64] = {13, 15}, [KZ_F32] = {7, 7},  [KZ_F64] = {9, 6},
    [KZ_BOOL] = {2, 9 | LOGICAL},
  };
  begin(d, false, MOST_DIMENSIONS, INT32_MAX - 1024);
  int32_t sizes[MOST_DIMENSIONS] = {1, 1}, rank = kz_max(d->rank, 2);
  for (int i = 0; i < d->rank; i++) sizes[i] = d->value->shape[i];
  char name[64], *elements = in_column_order(d);
  snprintf(name, sizeof name, "%s%s", isalpha((unsigned char)*d->name) ? "" : "x", d->name);
  for (char *letter = name; *letter; letter++) *letter = isalnum((unsigned char)*letter) ? *letter : '_';
  fprintf(d->file, "%-124s", "MATLAB 5.0 MAT-file, written by a program that Kenaz compiled");
  fwrite("\0\1IM", 4, 1, d->file);
  PUT(d, uint32_t, MATRIX, 40 + padded(4 * rank) + padded(strlen(name)) + padded(d->bytes));
  put_mat_part(d, UINT32, (uint32_t[]){codes[d->element].array_class, 0}, 8);
  put_mat_part(d, INT32, sizes, 4 * rank);
  put_mat_part(d, INT8, name, strlen(name));
  put_mat_part(d, codes[d->element].type, elements, d->bytes);
  free(elements);
}

static const struct {
  const char *name;
  void (*write)(dump *);
} formats[] = {{"npy", write_npy}, {"tmp", write_tmp}, {"tiff", write_tiff}, {"mat", write_mat}};

static int format_of(const kz_options *options) {
  for (int i = 0; i < KZ_COUNT(formats); i++)
    if (!strcmp(formats[i].name, options->dump_format)) return i;
  kz_die("--dump-format takes npy, tmp, tiff or mat, not \"%s\".", options->dump_format);
}

void kz_prepare_dumps(const kz_options *options) {
  format_of(options);
  if (!options->dump_folder && (options->dumps_arguments || options->dumps_results)) kz_die("Say where to write, with --dump-dir.");
  if (options->dump_folder && mkdir(options->dump_folder, 0777) && errno != EEXIST)
    kz_die("Cannot make the folder %s: %s.", options->dump_folder, strerror(errno));
}

/* ---- Names ---- */

/* How often a name has been written. */
struct kz_dumped {
  struct kz_dumped *next;
  int64_t count;
  char name[];
};

static struct kz_dumped *record_of(kz_context *context, const char *name) {
  struct kz_dumped **place = &context->dumped;
  while (*place && strcmp((*place)->name, name)) place = &(*place)->next;
  if (!*place) strcpy((*place = kz_owned(context, 1, sizeof **place + strlen(name) + 1))->name, name);
  return *place;
}

/* A negative number is left out. */
static char *path_of(const kz_options *options, const char *name, int64_t number) {
  if (number < 0) return kz_format("%s/%s.%s", options->dump_folder, name, options->dump_format);
  return kz_format("%s/%s-%" PRId64 ".%s", options->dump_folder, name, number, options->dump_format);
}

static void write_file(kz_context *context, const char *name, kz_element element, int rank, const kz_value *value) {
  const kz_options *options = &context->options;
  int64_t number = record_of(context, name)->count++;
  char *plain = path_of(options, name, -1), *first = path_of(options, name, 0), *later = path_of(options, name, number);
  if (number == 1 && rename(plain, first)) kz_die("Cannot write %s: %s.", first, strerror(errno));
  dump d = {context, name, number ? later : plain, element, rank, value, kz_value_bytes(element, rank, value->shape)};
  kz_backend_finish(context);
  formats[format_of(options)].write(&d);
  if (ferror(d.file) | fclose(d.file)) kz_die("Cannot write %s: %s.", d.path, strerror(errno));
  free(plain), free(first), free(later);
}

void kz_capture(kz_context *context, const char *label, kz_element element, int rank, const kz_value *value) {
  if (context->captures && !context->is_worker) write_file(context, label, element, rank, value);
}

void kz_dump_values(kz_context *context, const char *name, int count, const kz_parameter *types, const kz_value *values) {
  for (int i = 0; i < count; i++) {
    if (types[i].element == KZ_OPAQUE) kz_die("Cannot write a value of type %s to a file.", types[i].type);
    char *own = *types[i].name ? kz_format("%s.%s", name, types[i].name) : kz_format(count > 1 ? "%s.%d" : "%s", name, i);
    write_file(context, own, types[i].element, types[i].rank, &values[i]);
    free(own);
  }
}
