#include "objects.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "numerals.h"
#include "values.h"

void kz_set_profiling(kz_context *context, bool is_on) {
  if (!context->options.profiling) return;
  kz_backend_finish(context);
  kz_backend_measure(context, !is_on ? KZ_UNTRACED : context->options.debugging ? KZ_SYNCHRONOUS : KZ_TIMELINE);
  context->traces_memory = is_on && (context->options.debugging || kz_has_event_stream());
}

/* ---- Values and their leaves ---- */

/* Copies of a fixed size need no call. */
#define BY_SIZE(element, work) \
  switch (kz_elements[element].bytes) { \
  case 1: work(uint8_t); break; \
  case 2: work(uint16_t); break; \
  case 4: work(uint32_t); break; \
  default: work(uint64_t); \
  }

kz_argument kz_load_scalar(kz_element element, const void *from) {
  kz_argument scalar;
#define LOAD(type) scalar.u64 = *(type *)memcpy(&(type){0}, from, sizeof(type))
  BY_SIZE(element, LOAD)
  if (element == KZ_F16) return (kz_argument){.f32 = kz_half_from_bits(scalar.u16)};
  return element == KZ_BOOL ? (kz_argument){.u64 = scalar.u64 != 0} : scalar;
}

void kz_store_scalar(kz_element element, kz_argument scalar, void *to) {
  if (element == KZ_F16) scalar.u16 = kz_half_to_bits(scalar.f32);
#define STORE(type) memcpy(to, &scalar, sizeof(type))
  BY_SIZE(element, STORE)
}

int kz_dimension_count(const kz_type *type) {
  int count = 0;
  for (int i = 0; i < type->leaf_count; i++) count += type->leaves[i].rank;
  return count;
}

void kz_clear_leaves(const kz_type *type, kz_value *leaves, int64_t *shapes) {
  for (int i = 0; i < type->leaf_count; shapes += type->leaves[i++].rank)
    leaves[i] = (kz_value){.as.u64 = 0, .shape = shapes};
}

void kz_keep(kz_buffer *buffer) { ((kz_block *)buffer)->kept++; }

void kz_drop(kz_context *context, kz_buffer **slot) {
  if (*slot) ((kz_block *)*slot)->kept--;
  kz_release(context, slot);
}

static const kz_value *leaves_of(const kz_object *object) {
  if (!object) kz_throw(KZ_PROGRAM_ERROR, kz_format("A value is a null pointer."));
  if (object->is_consumed)
    kz_throw(KZ_PROGRAM_ERROR, kz_format("A value of type %s was consumed by an entry point, and can only be freed.",
                                         object->type->name));
  return object->leaves;
}

void kz_take_apart(const kz_type *type, kz_given value, kz_value *leaves) {
  if (type->kind == KZ_PRIMITIVE) *leaves = (kz_value){kz_load_scalar(type->leaves->element, value)};
  else memcpy(leaves, leaves_of(value), type->leaf_count * sizeof *leaves);
}

void kz_put_together(kz_context *context, const kz_type *type, const kz_value *leaves, void *out) {
  if (type->kind == KZ_PRIMITIVE) {
    kz_store_scalar(type->leaves->element, leaves->as, out);
    return;
  }
  size_t bytes = sizeof(kz_object) + type->leaf_count * sizeof *leaves + kz_dimension_count(type) * sizeof(int64_t);
  kz_object *object = kz_resized(NULL, bytes);
  *object = (kz_object){type, context->objects, &context->objects};
  if (object->next) object->next->link = &object->next;
  context->objects = object;
  int64_t *shape = (int64_t *)(object->leaves + type->leaf_count);
  for (int i = 0; i < type->leaf_count; shape += type->leaves[i++].rank) {
    object->leaves[i] = (kz_value){leaves[i].as, .shape = shape};
    if (type->leaves[i].rank == 0) continue;
    memcpy(shape, leaves[i].shape, type->leaves[i].rank * sizeof *shape);
    leaves[i].as.buffer->references++;
    kz_keep(leaves[i].as.buffer);
  }
  memcpy(out, &object, sizeof object);
}

void kz_hand_over(kz_context *context, const kz_type *type, kz_value *leaves, void *out) {
  kz_put_together(context, type, leaves, out);
  for (int i = 0; i < type->leaf_count; i++)
    if (type->leaves[i].rank > 0) kz_release(context, &leaves[i].as.buffer);
}

static void drop_buffers(kz_context *context, kz_object *object) {
  for (int i = 0; i < object->type->leaf_count; i++)
    if (object->type->leaves[i].rank > 0) kz_drop(context, &object->leaves[i].as.buffer);
}

void kz_free_object(kz_context *context, kz_object *object) {
  if (!object) return;
  drop_buffers(context, object);
  if ((*object->link = object->next)) object->next->link = object->link;
  free(object);
}

void kz_check_leaves(const kz_type *type, const kz_value *leaves) {
  for (int i = 1; i < type->leaf_count; i++)
    for (int d = 0; d < type->rank; d++)
      if (leaves[i].shape[d] != leaves->shape[d])
        kz_die("The parts of an array of type %s differ in dimension %d: one has size %" PRId64 ", another %" PRId64 ".",
               type->name, d + 1, leaves->shape[d], leaves[i].shape[d]);
  if (type->kind == KZ_SUM && leaves++->as.u8 >= type->part_count) kz_die("%s has no such variant.", type->name);
  for (const kz_part *part = type->parts; part != type->parts + type->part_count; part++)
    for (int i = 0; i < part->count; leaves += part->types[i++]->leaf_count) kz_check_leaves(part->types[i], leaves);
}

static kz_buffer *copy_of(kz_context *context, const kz_leaf *leaf, const kz_value *value) {
  int64_t bytes = kz_value_bytes(leaf->element, leaf->rank, value->shape);
  kz_buffer *copy = NULL;
  kz_replace(context, &copy, bytes, KZ_NO_SITE);
  kz_copy(context, copy, 0, value->as.buffer, value->offset * kz_elements[leaf->element].bytes, bytes, KZ_NO_SITE);
  return copy;
}

bool kz_unshare(kz_context *context, const kz_leaf *leaf, kz_value *value, int uses) {
  if (leaf->rank == 0 || (uses == 1 && value->as.buffer->references == 1)) return false;
  value->as.buffer = copy_of(context, leaf, value);
  return true;
}

/* ---- Entry points ---- */

static void move_to_start(kz_context *context, const kz_leaf *leaf, kz_value *result) {
  kz_buffer *copy = copy_of(context, leaf, result);
  kz_release(context, &result->as.buffer);
  *result = (kz_value){{.buffer = copy}, 0, result->shape};
}

void kz_compute_constants(kz_context *context) {
  if (kz_the_interface.signature_count == context->program->entry_point_count) return;
  const kz_entry_point *code = &context->program->entry_points[kz_the_interface.signature_count];
  kz_value *values = context->constants = kz_owned(context, code->result_count, sizeof *values);
  for (int i = 0; i < code->result_count; i++) values[i].shape = kz_owned(context, code->results[i].rank, sizeof(int64_t));
  code->run(context, values, NULL);
  for (int i = 0; i < code->result_count; i++) {
    kz_leaf leaf = {code->results[i].element, code->results[i].rank};
    if (values[i].offset) move_to_start(context, &leaf, &values[i]);
    if (leaf.rank > 0) kz_keep(values[i].as.buffer);
  }
}

static int times_given(kz_given value, const kz_given *inputs, int count) {
  int times = 0;
  for (int i = 0; i < count; i++) times += inputs[i] == value;
  return times;
}

/* Leaves may share a buffer, as two equal results do, so one that will be overwritten is copied unless it is alone. */
void kz_call(kz_context *context, int entry, void *out, const kz_given *inputs, int64_t *nanoseconds) {
  const kz_signature *signature = &kz_the_interface.signatures[entry];
  const kz_entry_point *code = &context->program->entry_points[entry];
  kz_value arguments[code->parameter_count + 1], *next = arguments;
  kz_buffer *copies[code->parameter_count + 1];
  int copy_count = 0;
  for (int i = 0; i < signature->input_count; i++) {
    const kz_type *type = signature->inputs[i].type;
    kz_take_apart(type, inputs[i], next);
    if (signature->inputs[i].is_unique) {
      int uses = times_given(inputs[i], inputs, signature->input_count);
      for (int leaf = 0; leaf < type->leaf_count; leaf++)
        if (kz_unshare(context, &type->leaves[leaf], &next[leaf], uses)) copies[copy_count++] = next[leaf].as.buffer;
    }
    next += type->leaf_count;
  }
  kz_add_constants(context, code, arguments, next - arguments);
  const kz_type *output = signature->output.type;
  KZ_LEAVES(results, output);

  if (nanoseconds) kz_backend_finish(context);
  int64_t start = nanoseconds ? kz_now() - context->compile_time : 0;
  code->run(context, results, arguments);
  if (nanoseconds) {
    kz_backend_finish(context);
    *nanoseconds = kz_now() - context->compile_time - start;
  }

  for (int i = 0; i < output->leaf_count; i++)
    if (results[i].offset) move_to_start(context, &output->leaves[i], &results[i]);
  if (!nanoseconds) kz_backend_flush(context);
  kz_hand_over(context, output, results, out);
  while (copy_count > 0) kz_release(context, &copies[--copy_count]);
  for (int i = 0; i < signature->input_count; i++) {
    if (!signature->inputs[i].is_unique || !kz_dimension_count(signature->inputs[i].type)) continue;
    drop_buffers(context, (kz_object *)inputs[i]);
    ((kz_object *)inputs[i])->is_consumed = true;
  }
}

/* ---- Records and sums ---- */

static int first_leaf_of(const kz_type *type, int part) {
  int first = type->kind == KZ_SUM;
  while (part-- > 0)
    for (int i = 0; i < type->parts[part].count; i++) first += type->parts[part].types[i]->leaf_count;
  return first;
}

void kz_compose(kz_context *context, const kz_type *type, void *out, const kz_given *fields) {
  KZ_LEAVES(leaves, type);
  for (int i = 0, first = 0; i < type->part_count; first += type->parts[i++].types[0]->leaf_count)
    kz_take_apart(type->parts[i].types[0], fields[i], leaves + first);
  kz_check_leaves(type, leaves);
  kz_put_together(context, type, leaves, out);
}

/* What the leaves from `first` up to `end` say of a size, or else its constant, or else 0. */
static int64_t size_from(const kz_type *type, const kz_value *leaves, int first, int end, int64_t size) {
  for (int i = first; i < end; i++)
    for (int d = 0; d < type->leaves[i].rank; d++)
      if (type->leaves[i].sizes[d] == size) return leaves[i].shape[d];
  return kz_max(size, 0);
}

void kz_construct(kz_context *context, const kz_type *type, int variant, void *out, const kz_given *payload) {
  KZ_LEAVES(leaves, type);
  const kz_part *part = &type->parts[variant];
  int first = first_leaf_of(type, variant), end = first;
  leaves->as.u8 = variant;
  for (int i = 0; i < part->count; end += part->types[i++]->leaf_count)
    kz_take_apart(part->types[i], payload[i], leaves + end);
  for (int i = 0; i < type->leaf_count; i++) {
    const kz_leaf *leaf = &type->leaves[i];
    if (leaf->rank == 0) continue;
    if (i >= first && i < end) {
      leaves[i].as.buffer->references++;
      continue;
    }
    for (int d = 0; d < leaf->rank; d++) leaves[i].shape[d] = size_from(type, leaves, first, end, leaf->sizes[d]);
    kz_replace(context, &leaves[i].as.buffer, kz_value_bytes(leaf->element, leaf->rank, leaves[i].shape), KZ_NO_SITE);
    kz_zero(context, leaves[i].as.buffer, KZ_NO_SITE);
  }
  kz_hand_over(context, type, leaves, out);
}

int kz_variant(const kz_object *sum) { return sum->leaves->as.u8; }

void kz_project(kz_context *context, const kz_object *whole, int position, void *const *outs) {
  const kz_value *leaves = leaves_of(whole);
  const kz_part *parts = whole->type->parts, *part = &parts[position];
  if (whole->type->kind == KZ_SUM && kz_variant(whole) != position)
    kz_throw(KZ_PROGRAM_ERROR, kz_format("The value is #%s, and not #%s.", parts[kz_variant(whole)].name, part->name));
  leaves += first_leaf_of(whole->type, position);
  for (int i = 0; i < part->count; leaves += part->types[i++]->leaf_count)
    kz_put_together(context, part->types[i], leaves, outs[i]);
}
