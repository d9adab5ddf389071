/* A host program for `shapes.fut`. It prints nothing unless a check fails. */
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "shapes.h"

#define OK(call) assert((call) == FUTHARK_SUCCESS)
#define HOLDS(ctx, array, ...) holds(ctx, array, (int32_t[]){__VA_ARGS__}, sizeof (int32_t[]){__VA_ARGS__})

typedef struct futhark_context *context;
typedef struct futhark_i32_1d *ints;

static void holds(context ctx, ints array, const int32_t *wanted, size_t bytes) {
  int32_t found[8];
  assert(futhark_shape_i32_1d(ctx, array)[0] * sizeof *found == bytes);
  OK(futhark_values_i32_1d(ctx, array, found));
  OK(futhark_context_sync(ctx));
  assert(!memcmp(found, wanted, bytes));
}

static void has_error(context ctx, const char *words) {
  char *error = futhark_context_get_error(ctx);
  assert(error && strstr(error, words) && !futhark_context_get_error(ctx));
  free(error);
}

static long peak_bytes(context ctx) {
  char *report = futhark_context_report(ctx);
  long bytes = atol(strstr(report + strlen("{\"memory\":"), "\":") + 2);
  free(report);
  return bytes;
}

static void records(context ctx) {
  struct futhark_f32_1d *both = futhark_new_f32_1d(ctx, (float[]){1, 2}, 2);
  struct futhark_opaque_arr1d_point *points, *moved_points;
  struct futhark_opaque_point *step, *found;
  struct futhark_opaque_cloud *cloud, *moved;
  OK(futhark_zip_opaque_arr1d_point(ctx, &points, both, both));
  OK(futhark_new_opaque_point(ctx, &step, 10, 20));
  OK(futhark_set_opaque_arr1d_point(ctx, points, step, 1));
  OK(futhark_new_opaque_cloud(ctx, &cloud, 7, points));
  OK(futhark_entry_shift(ctx, &moved, step, cloud));

  void *bytes = NULL;
  size_t size;
  OK(futhark_store_opaque_cloud(ctx, moved, &bytes, &size));
  OK(futhark_free_opaque_cloud(ctx, moved));
  assert(!futhark_restore_opaque_point(ctx, bytes));
  has_error(ctx, "not a stored value of type point");
  moved = futhark_restore_opaque_cloud(ctx, bytes);
  free(bytes);

  float x, y, untouched;
  OK(futhark_project_opaque_cloud_points(ctx, &moved_points, moved));
  OK(futhark_index_opaque_arr1d_point(ctx, &found, moved_points, 1));
  OK(futhark_project_opaque_point_x(ctx, &x, found));
  OK(futhark_project_opaque_point_y(ctx, &y, found));
  OK(futhark_index_f32_1d(ctx, &untouched, both, 1));
  assert(x == 20 && y == 40 && untouched == 2);
  assert(futhark_index_f32_1d(ctx, &x, both, 2) == 1);
  has_error(ctx, "out of bounds");
}

static void sums(context ctx) {
  struct futhark_opaque_figure *path, *marks;
  int64_t extent;
  ints steps = futhark_new_i32_1d(ctx, (int32_t[]){4, 5, 6}, 3), again;
  OK(futhark_new_opaque_figure_path(ctx, &path, steps));
  OK(futhark_new_opaque_figure_marks(ctx, &marks, futhark_new_bool_1d(ctx, (bool[]){true, false}, 2)));
  assert(futhark_variant_opaque_figure(ctx, marks) == 1 && futhark_variant_opaque_figure(ctx, path) == 3);
  OK(futhark_entry_extent(ctx, &extent, path));
  assert(extent == 15);
  OK(futhark_entry_extent(ctx, &extent, marks));
  assert(extent == 2);
  OK(futhark_destruct_opaque_figure_path(ctx, &again, path));
  HOLDS(ctx, again, 4, 5, 6);
  assert(futhark_destruct_opaque_figure_path(ctx, &again, marks) == FUTHARK_PROGRAM_ERROR);
  has_error(ctx, "is #marks, and not #path");
}

static void consumption(context ctx) {
  struct futhark_opaque_tup2_arr1d_i32_arr1d_i32 *pair, *bumped;
  ints first, second;
  OK(futhark_entry_twins(ctx, &pair, 2));
  OK(futhark_entry_bump(ctx, &bumped, pair));
  OK(futhark_project_opaque_tup2_arr1d_i32_arr1d_i32_0(ctx, &first, bumped));
  OK(futhark_project_opaque_tup2_arr1d_i32_arr1d_i32_1(ctx, &second, bumped));
  HOLDS(ctx, first, 9, 1);
  HOLDS(ctx, second, 1, 1);
  assert(futhark_entry_bump(ctx, &bumped, pair) == FUTHARK_PROGRAM_ERROR);
  has_error(ctx, "consumed");
  OK(futhark_free_opaque_tup2_arr1d_i32_arr1d_i32(ctx, pair));

  ints twice = futhark_new_i32_1d(ctx, (int32_t[]){1, 2, 3}, 3), reversed;
  OK(futhark_entry_reversed(ctx, &reversed, twice, twice));
  HOLDS(ctx, reversed, 3, 2, 1);
}

static void slices_and_raw_memory(context ctx) {
  enum { ONE = 0x3c00, TWO = 0x4000, THREE = 0x4200 };
  struct futhark_opaque_tup2_f16_arr1d_f16 *result;
  struct futhark_f16_1d *inner;
  uint16_t sum, only;
  OK(futhark_entry_middle(ctx, &result, futhark_new_f16_1d(ctx, (uint16_t[]){ONE, THREE, ONE}, 3)));
  OK(futhark_project_opaque_tup2_f16_arr1d_f16_0(ctx, &sum, result));
  OK(futhark_project_opaque_tup2_f16_arr1d_f16_1(ctx, &inner, result));
  struct futhark_f16_1d *raw = futhark_new_raw_f16_1d(ctx, futhark_values_raw_f16_1d(ctx, inner), 1);
  OK(futhark_values_f16_1d(ctx, raw, &only));
  OK(futhark_free_f16_1d(ctx, raw));
  OK(futhark_context_clear_caches(ctx));
  assert(sum == TWO && only == THREE);
  OK(futhark_values_f16_1d(ctx, inner, &only));
  assert(only == THREE);
}

/* More than the staging memory holds. The host may change its array as soon as the call returns. */
static void large_transfers(context ctx) {
  enum { COUNT = 300000 };
  static int32_t numbers[COUNT];
  numbers[COUNT - 1] = 7;
  ints array = futhark_new_i32_1d(ctx, numbers, COUNT);
  numbers[COUNT - 1] = 0;
  OK(futhark_values_i32_1d(ctx, array, numbers));
  assert(numbers[COUNT - 1] == 7);
}

/* Each failure abandons a buffer of 4,000 bytes. */
static void *failures(void *given) {
  context ctx = given;
  static const int32_t numbers[1000] = {1, 2, 3};
  ints xs = futhark_new_i32_1d(ctx, numbers, 1000), out;
  struct futhark_i64_1d *good = futhark_new_i64_1d(ctx, (int64_t[]){2, 1}, 2), *none = NULL;
  struct futhark_i64_1d *bad = futhark_new_i64_1d(ctx, (int64_t[]){2, 1000}, 2);
  for (int round = 0; round < 50; round++) {
    out = NULL;
    int status = futhark_entry_gather(ctx, &out, xs, bad);
    assert((status ? status : futhark_context_sync(ctx)) == FUTHARK_PROGRAM_ERROR);
    has_error(ctx, "Index [1000] out of bounds");
    if (out) OK(futhark_free_i32_1d(ctx, out));
  }
  assert(peak_bytes(ctx) < 100000);
  assert(futhark_entry_huge(ctx, &none, INT64_C(1) << 50) == FUTHARK_OUT_OF_MEMORY && !none);
  has_error(ctx, "Out of memory");
  OK(futhark_entry_gather(ctx, &out, xs, good));
  HOLDS(ctx, out, 30, 9);
  return NULL;
}

static void tuning_and_reports(struct futhark_context_config *cfg, context ctx) {
  int64_t value;
  int position = 0;
  while (strcmp(futhark_get_tuning_param_name(position), "step")) position++;
  assert(!strcmp(futhark_get_tuning_param_class(position), "user"));
  assert(futhark_context_config_set_tuning_param(cfg, "absent", 1));
  OK(futhark_context_config_set_tuning_param(cfg, "step", 8));
  OK(futhark_entry_tuned(ctx, &value, 1));
  assert(value == 8);

  struct futhark_i64_1d *out;
  for (int is_on = 0; is_on < 2; is_on++) {
    (is_on ? futhark_context_unpause_profiling : futhark_context_pause_profiling)(ctx);
    free(futhark_context_report(ctx));
    OK(futhark_entry_huge(ctx, &out, 100));
    char *report = futhark_context_report(ctx);
    assert((strstr(report, "shapes.fut:31:") != NULL) == is_on);
    free(report);
  }
}

/* They are computed once, and nothing that a host does can change them. */
static void constants(context ctx) {
  ints table, cleared;
  free(futhark_context_report(ctx));
  for (int i = 0; i < 2; i++) {
    OK(futhark_entry_table(ctx, &table));
    HOLDS(ctx, table, 9);
    OK(futhark_entry_cleared(ctx, &cleared, table));
    HOLDS(ctx, cleared, 0);
  }
  char *report = futhark_context_report(ctx);
  assert(!strstr(report, "shapes.fut:3"));
  free(report);
  OK(futhark_entry_overwritten(ctx, &table, 0));
  OK(futhark_entry_overwritten(ctx, &table, 1));
  HOLDS(ctx, table, 1, 9, 9, 16);
}

int main(void) {
  struct futhark_context_config *cfgs[2];
  context contexts[2];
  for (int i = 0; i < 2; i++) {
    cfgs[i] = futhark_context_config_new();
    futhark_context_config_set_profiling(cfgs[i], i);
#ifdef FUTHARK_BACKEND_multicore
    futhark_context_config_set_num_threads(cfgs[i], 3);
#endif
    contexts[i] = futhark_context_new(cfgs[i]);
    assert(!futhark_context_get_error(contexts[i]));
  }
  records(contexts[0]);
  sums(contexts[1]);
  consumption(contexts[0]);
  slices_and_raw_memory(contexts[1]);
  tuning_and_reports(cfgs[1], contexts[1]);
  constants(contexts[1]);
  for (int i = 0; i < 2; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, failures, contexts[i]);
    pthread_join(thread, NULL);
    large_transfers(contexts[i]);
    futhark_context_free(contexts[i]);
    futhark_context_config_free(cfgs[i]);
  }
  return 0;
}
