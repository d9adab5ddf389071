/* What generated code tells a library or a server about its entry points and their types, beside `kenaz.h`. */
#ifndef KENAZ_INTERFACE_H
#define KENAZ_INTERFACE_H

#include "kenaz.h"

/*
 * Entry points see any value as its leaves: scalars, and arrays of them. A record has those of its fields, and an array
 * those of its element with more dimensions. A sum has a tag and then the payloads of all its variants, of which all
 * but one are blank. The empty record has one `bool`.
 */
typedef struct {
  kz_element element;
  int rank;
  const int64_t *sizes; /* Each is a constant, or negative for an unknown. Equal numbers are equal sizes. */
} kz_leaf;

typedef struct kz_type kz_type;

/* A field, which has one type, or a variant and the types of its payload. */
typedef struct {
  const char *name;
  int count;
  const kz_type *const *types;
} kz_part;

typedef enum { KZ_PRIMITIVE, KZ_ARRAY, KZ_RECORD, KZ_SUM } kz_kind;

struct kz_type {
  const char *name;
  kz_kind kind;
  int structure; /* The same for types that differ only in name. */
  int leaf_count, part_count, rank;
  const kz_leaf *leaves;
  const kz_part *parts;   /* Those of an array of records are the arrays of each field. */
  const kz_type *element; /* Of an array. It is never an array itself. */
};

typedef struct {
  const kz_type *type;
  bool is_unique;
} kz_typed;

typedef struct {
  int input_count, attribute_count, tunable_count;
  const kz_typed *inputs;
  kz_typed output;
  const char *const *attributes;
  const int *tunables;
} kz_signature;

typedef struct {
  int type_count, signature_count;
  const kz_type *types;
  /* One for each entry point. A library may have one more, whose results the others take after their inputs. */
  const kz_signature *signatures;
} kz_interface;

extern const kz_interface kz_the_interface;

#endif
