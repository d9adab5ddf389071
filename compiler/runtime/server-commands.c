/* The commands of Futhark's server protocol. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server.h"
#include "tuning.h"
#include "values.h"

/* ---- Words ---- */

static const char *const kind_names[] = {
  [KZ_PRIMITIVE] = "primitive", [KZ_ARRAY] = "array", [KZ_RECORD] = "record", [KZ_SUM] = "sum"
};

static const kz_type *type_at(kz_server *s, int word) {
  for (int i = 0; i < kz_the_interface.type_count; i++)
    if (!strcmp(kz_the_interface.types[i].name, s->words[word])) return &kz_the_interface.types[i];
  kz_die("There is no type %s.", s->words[word]);
}

static const kz_type *of_kind(const kz_type *type, kz_kind kind) {
  if (type->kind != kind) kz_die("%s is no %s type.", type->name, kind_names[kind]);
  return type;
}

static const kz_type *zipped(const kz_type *type) {
  if (type->kind != KZ_ARRAY || !type->part_count) kz_die("%s is no array of records.", type->name);
  return type;
}

static int entry_at(kz_server *s, int word) {
  for (int i = 0; i < kz_the_interface.signature_count; i++)
    if (!strcmp(s->context->program->entry_points[i].name, s->words[word])) return i;
  kz_die("There is no entry point %s.", s->words[word]);
}

static const kz_signature *signature_at(kz_server *s, int word) {
  return &kz_the_interface.signatures[entry_at(s, word)];
}

static int part_at(kz_server *s, int word, const kz_type *type) {
  for (int i = 0; i < type->part_count; i++)
    if (!strcmp(type->parts[i].name, s->words[word])) return i;
  kz_die("%s has no %s %s.", type->name, type->kind == KZ_SUM ? "variant" : "field", s->words[word]);
}

static int64_t integer_at(kz_server *s, int word) {
  char *end;
  errno = 0;
  int64_t value = strtoll(s->words[word], &end, 10);
  if (errno || *end || end == s->words[word]) kz_die("%s is not a whole number of 64 bits.", s->words[word]);
  return value;
}

static kz_variable *variable_at(kz_server *s, int word) { return kz_find_variable(s, s->words[word]); }

static kz_object *object_at(kz_server *s, int word, kz_kind kind) {
  kz_variable *variable = variable_at(s, word);
  of_kind(variable->type, kind);
  return variable->as.object;
}

static kz_given given_at(kz_server *s, int word, const kz_type *wanted) {
  kz_variable *variable = variable_at(s, word);
  if (variable->type->structure != wanted->structure)
    kz_die("%s has type %s, but %s is needed.", variable->name, variable->type->name, wanted->name);
  return wanted->kind == KZ_PRIMITIVE ? (kz_given)&variable->as : variable->as.object;
}

static void *out_at(kz_server *s, int word, const kz_type *type) {
  return &kz_new_variable(s, s->words[word], type)->as;
}

/* Requires exactly so many words from `first` on, and gives room for a pointer for each. */
static void *rest(kz_server *s, int first, int64_t count, const char *noun) {
  if (s->count - first != count) kz_die("Expected %" PRId64 " %s, but got %d.", count, noun, s->count - first);
  return kz_scratch(s, count, sizeof(int64_t));
}

static const int64_t *indices_from(kz_server *s, int first, const kz_type *type) {
  int64_t *indices = rest(s, first, type->rank, "indices");
  for (int d = 0; d < type->rank; d++) indices[d] = integer_at(s, first + d);
  return indices;
}

/* ---- Questions ---- */

static void print_typed(kz_typed typed) { printf("%s%s\n", typed.is_unique ? "*" : "", typed.type->name); }

static void types(kz_server *s) {
  for (int i = 0; i < kz_the_interface.type_count; i++) puts(kz_the_interface.types[i].name);
}

static void entry_points(kz_server *s) {
  for (int i = 0; i < kz_the_interface.signature_count; i++) puts(s->context->program->entry_points[i].name);
}

static void inputs(kz_server *s) {
  const kz_signature *signature = signature_at(s, 0);
  for (int i = 0; i < signature->input_count; i++) print_typed(signature->inputs[i]);
}

static void attributes(kz_server *s) {
  const kz_signature *signature = signature_at(s, 0);
  for (int i = 0; i < signature->attribute_count; i++) puts(signature->attributes[i]);
}

static void output(kz_server *s) { print_typed(signature_at(s, 0)->output); }
static void kind(kz_server *s) { puts(kind_names[type_at(s, 0)->kind]); }
static void type_of(kz_server *s) { puts(variable_at(s, 0)->type->name); }
static void rank(kz_server *s) { printf("%d\n", of_kind(type_at(s, 0), KZ_ARRAY)->rank); }
static void elemtype(kz_server *s) { puts(of_kind(type_at(s, 0), KZ_ARRAY)->element->name); }

static void fields(kz_server *s) {
  const kz_type *type = type_at(s, 0);
  of_kind(type->kind == KZ_ARRAY ? type->element : type, KZ_RECORD);
  for (int i = 0; i < type->part_count; i++) printf("%s %s\n", type->parts[i].name, type->parts[i].types[0]->name);
}

static void variants(kz_server *s) {
  const kz_type *type = of_kind(type_at(s, 0), KZ_SUM);
  for (const kz_part *part = type->parts; part < type->parts + type->part_count; part++) {
    puts(part->name);
    for (int i = 0; i < part->count; i++) printf("- %s\n", part->types[i]->name);
  }
}

static void shape(kz_server *s) {
  const kz_object *array = object_at(s, 0, KZ_ARRAY);
  for (int d = 0; d < array->type->rank; d++) printf("%" PRId64 "\n", array->leaves->shape[d]);
}

static void variant(kz_server *s) {
  const kz_object *sum = object_at(s, 0, KZ_SUM);
  puts(sum->type->parts[kz_variant(sum)].name);
}

/* ---- The context ---- */

static void call(kz_server *s) {
  const kz_signature *signature = signature_at(s, 0);
  kz_given *given = rest(s, 2, signature->input_count, "inputs");
  for (int i = 0; i < signature->input_count; i++) given[i] = given_at(s, 2 + i, signature->inputs[i].type);
  int64_t nanoseconds;
  kz_call(s->context, entry_at(s, 0), out_at(s, 1, signature->output.type), given, &nanoseconds);
  kz_backend_measure(s->context, s->context->measurement);
  printf("runtime: %" PRId64 "\n", (nanoseconds + 500) / 1000);
}

static void clear(kz_server *s) { kz_empty_pools(s->context); }
static void pause_profiling(kz_server *s) { kz_set_profiling(s->context, false); }
static void unpause_profiling(kz_server *s) { kz_set_profiling(s->context, true); }

static void report(kz_server *s) {
  kz_backend_finish(s->context);
  puts(kz_lend(s, kz_take_report(s->context), free));
}

static void set_tuning_param(kz_server *s) {
  int64_t value = integer_at(s, 1);
  if (value < 0) kz_die("A tuning parameter cannot be negative.");
  if (!kz_set_parameter(&s->context->options, s->context->program, s->words[0], value))
    kz_die("There is no tuning parameter %s.", s->words[0]);
}

static void tuning_params(kz_server *s) {
  const kz_signature *signature = signature_at(s, 0);
  for (int i = 0; i < signature->tunable_count; i++) {
    const kz_tunable *tunable = &s->context->program->tunables[signature->tunables[i]];
    printf("%s %s\n", tunable->name, kz_tunable_class(tunable));
  }
}

static void tuning_param_class(kz_server *s) {
  int tunable = kz_find_tunable(s->context->program, s->words[0]);
  if (tunable < 0) kz_die("There is no tuning parameter %s.", s->words[0]);
  puts(kz_tunable_class(&s->context->program->tunables[tunable]));
}

/* ---- Variables and files ---- */

static void free_variables(kz_server *s) {
  for (int i = 0; i < s->count; i++) variable_at(s, i);
  for (int i = 0; i < s->count; i++) kz_delete_variable(s, variable_at(s, i));
}

static void rename_variable(kz_server *s) {
  kz_variable *old = variable_at(s, 0);
  kz_new_variable(s, s->words[1], old->type)->as = old->as;
  old->as.object = NULL;
  kz_delete_variable(s, old);
}

static void close_file(void *descriptor) { close((intptr_t)descriptor); }

static int open_file(kz_server *s, int flags) {
  int descriptor = open(s->words[0], flags | O_CLOEXEC, 0666);
  if (descriptor < 0) kz_die("Cannot open %s: %s.", s->words[0], strerror(errno));
  return (intptr_t)kz_lend(s, (void *)(intptr_t)descriptor, close_file);
}

/* The file holds each value's leaves, so a tuple can be given as its parts, in text too. */
static void restore(kz_server *s) {
  if (s->count % 2 == 0) kz_die("The variable %s needs a type.", s->words[s->count - 1]);
  int count = s->count / 2, leaf_count = 0;
  kz_variable **made = kz_scratch(s, count, sizeof *made);
  for (int i = 0; i < count; i++) {
    made[i] = kz_new_variable(s, s->words[1 + 2 * i], type_at(s, 2 + 2 * i));
    leaf_count += made[i]->type->leaf_count;
  }
  kz_parameter *parameters = kz_scratch(s, leaf_count, sizeof *parameters);
  kz_value *leaves = kz_scratch(s, leaf_count, sizeof *leaves);
  for (int i = 0, at = 0; i < count; i++) {
    const kz_type *type = made[i]->type;
    kz_clear_leaves(type, leaves + at, kz_scratch(s, kz_dimension_count(type), sizeof(int64_t)));
    for (const kz_leaf *leaf = type->leaves; leaf < type->leaves + type->leaf_count; leaf++)
      parameters[at++] = (kz_parameter){"", type->name, leaf->element, leaf->rank};
  }
  kz_entry_point file = {s->words[0], leaf_count, .parameters = parameters};
  kz_read_arguments(s->context, open_file(s, O_RDONLY), &file, leaves);
  for (int i = 0; i < count; leaves += made[i++]->type->leaf_count) {
    kz_check_leaves(made[i]->type, leaves);
    kz_hand_over(s->context, made[i]->type, leaves, &made[i]->as);
  }
}

static void store_variable(kz_server *s, int word, int descriptor) {
  const kz_type *type = variable_at(s, word)->type;
  kz_given value = given_at(s, word, type);
  if ((type->kind == KZ_ARRAY ? type->element : type)->kind == KZ_PRIMITIVE) {
    kz_value leaf;
    kz_take_apart(type, value, &leaf);
    kz_parameter form = {.element = type->leaves->element, .rank = type->rank};
    kz_write_values(s->context, descriptor, true, 1, &form, &leaf);
  } else {
    char *bytes = kz_scratch(s, kz_serialise(s->context, value, NULL), 1);
    if (!kz_write_all(descriptor, bytes, kz_serialise(s->context, value, bytes)))
      kz_die("Cannot write %s: %s.", s->words[0], strerror(errno));
  }
}

/* A mistake in the command leaves the file as it was. */
static void store(kz_server *s) {
  for (int i = 1; i < s->count; i++) {
    const kz_variable *variable = variable_at(s, i);
    if (variable->type->kind != KZ_PRIMITIVE) kz_serialise(s->context, variable->as.object, NULL);
  }
  int descriptor = open_file(s, O_WRONLY | O_CREAT | O_TRUNC);
  for (int i = 1; i < s->count; i++) store_variable(s, i, descriptor);
}

/* ---- Arrays, records and sums ---- */

static void new_array(kz_server *s) {
  const kz_type *type = of_kind(type_at(s, 1), KZ_ARRAY);
  int first = 2 + type->rank;
  if (s->count < first) kz_die("%s needs %d sizes.", type->name, type->rank);
  int64_t sizes[type->rank];
  for (int d = 0; d < type->rank; d++)
    if ((sizes[d] = integer_at(s, 2 + d)) < 0) kz_die("A size cannot be negative.");
  kz_given *elements = rest(s, first, kz_value_bytes(KZ_U8, type->rank, sizes), "elements");
  for (int i = first; i < s->count; i++) elements[i - first] = given_at(s, i, type->element);
  kz_gather(s->context, type, out_at(s, 0, type), elements, sizes);
}

static void set(kz_server *s) {
  kz_object *array = object_at(s, 0, KZ_ARRAY);
  kz_set(s->context, array, given_at(s, 1, array->type->element), indices_from(s, 2, array->type));
}

static void index_array(kz_server *s) {
  const kz_object *array = object_at(s, 1, KZ_ARRAY);
  kz_index(s->context, out_at(s, 0, array->type->element), array, indices_from(s, 2, array->type));
}

static void compose(kz_server *s, const kz_type *type) {
  kz_given *given = rest(s, 2, type->part_count, "fields");
  for (int i = 0; i < type->part_count; i++) given[i] = given_at(s, 2 + i, type->parts[i].types[0]);
  kz_compose(s->context, type, out_at(s, 0, type), given);
}

static void new_record(kz_server *s) { compose(s, of_kind(type_at(s, 1), KZ_RECORD)); }
static void zip(kz_server *s) { compose(s, zipped(type_at(s, 1))); }

static void project_into(kz_server *s, int word, const kz_object *whole, int field) {
  kz_project(s->context, whole, field, (void *[]){out_at(s, word, whole->type->parts[field].types[0])});
}

static void project(kz_server *s) {
  const kz_object *whole = object_at(s, 1, variable_at(s, 1)->type->kind == KZ_ARRAY ? KZ_ARRAY : KZ_RECORD);
  project_into(s, 0, whole, part_at(s, 2, whole->type));
}

static void unzip(kz_server *s) {
  const kz_object *array = object_at(s, 0, KZ_ARRAY);
  rest(s, 1, zipped(array->type)->part_count, "new variables");
  for (int i = 0; i < array->type->part_count; i++) project_into(s, 1 + i, array, i);
}

static void construct(kz_server *s) {
  const kz_type *type = of_kind(type_at(s, 1), KZ_SUM);
  const kz_part *part = &type->parts[part_at(s, 2, type)];
  kz_given *payload = rest(s, 3, part->count, "values");
  for (int i = 0; i < part->count; i++) payload[i] = given_at(s, 3 + i, part->types[i]);
  kz_construct(s->context, type, part - type->parts, out_at(s, 0, type), payload);
}

static void destruct(kz_server *s) {
  const kz_object *sum = object_at(s, 0, KZ_SUM);
  const kz_part *part = &sum->type->parts[kz_variant(sum)];
  void **outs = rest(s, 1, part->count, "new variables");
  for (int i = 0; i < part->count; i++) outs[i] = out_at(s, 1 + i, part->types[i]);
  kz_project(s->context, sum, kz_variant(sum), outs);
}

const kz_command kz_commands[] = {
  {"call", 2, true, "ENTRY NEW INPUT...", call},
  {"free", 0, true, "VARIABLE...", free_variables},
  {"restore", 1, true, "FILE NEW TYPE...", restore},
  {"store", 1, true, "FILE VARIABLE...", store},
  {"rename", 2, false, "VARIABLE NEW", rename_variable},
  {"types", 0, false, "", types},
  {"entry_points", 0, false, "", entry_points},
  {"inputs", 1, false, "ENTRY", inputs},
  {"output", 1, false, "ENTRY", output},
  {"attributes", 1, false, "ENTRY", attributes},
  {"kind", 1, false, "TYPE", kind},
  {"type", 1, false, "VARIABLE", type_of},
  {"clear", 0, false, "", clear},
  {"pause_profiling", 0, false, "", pause_profiling},
  {"unpause_profiling", 0, false, "", unpause_profiling},
  {"report", 0, false, "", report},
  {"set_tuning_param", 2, false, "PARAMETER VALUE", set_tuning_param},
  {"tuning_params", 1, false, "ENTRY", tuning_params},
  {"tuning_param_class", 1, false, "PARAMETER", tuning_param_class},
  {"rank", 1, false, "TYPE", rank},
  {"elemtype", 1, false, "TYPE", elemtype},
  {"new_array", 2, true, "NEW TYPE SIZE... ELEMENT...", new_array},
  {"set", 2, true, "ARRAY ELEMENT INDEX...", set},
  {"shape", 1, false, "ARRAY", shape},
  {"index", 2, true, "NEW ARRAY INDEX...", index_array},
  {"zip", 2, true, "NEW TYPE ARRAY...", zip},
  {"unzip", 1, true, "ARRAY NEW...", unzip},
  {"fields", 1, false, "TYPE", fields},
  {"new", 2, true, "NEW TYPE FIELD...", new_record},
  {"project", 3, false, "NEW RECORD FIELD", project},
  {"variants", 1, false, "TYPE", variants},
  {"construct", 3, true, "NEW TYPE VARIANT VALUE...", construct},
  {"destruct", 1, true, "SUM NEW...", destruct},
  {"variant", 1, false, "SUM", variant},
  {NULL},
};
