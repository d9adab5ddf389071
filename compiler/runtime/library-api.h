/* The part of Futhark's C API that is the same for every program. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* The library needs no SDK. Where there is one, host programs get its names as well. */
#if defined(__has_include) && !defined(KZ_IN_LIBRARY)
#if defined(FUTHARK_BACKEND_opencl) && __has_include(<CL/cl.h>)
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#elif defined(FUTHARK_BACKEND_cuda) && __has_include(<cuda.h>)
#include <cuda.h>
#endif
#endif

#define FUTHARK_SUCCESS 0
#define FUTHARK_PROGRAM_ERROR 2
#define FUTHARK_OUT_OF_MEMORY 3

#ifdef __cplusplus
extern "C" {
#endif

/* A configuration is changed before it makes a context, serves one at a time, and is freed after that. */
struct futhark_context_config;
struct futhark_context_config *futhark_context_config_new(void);
void futhark_context_config_free(struct futhark_context_config *cfg);
void futhark_context_config_set_debugging(struct futhark_context_config *cfg, int flag);
void futhark_context_config_set_profiling(struct futhark_context_config *cfg, int flag);
void futhark_context_config_set_logging(struct futhark_context_config *cfg, int flag);
void futhark_context_config_set_cache_file(struct futhark_context_config *cfg, const char *path);

/* The program's own parameters may also be set while there is a context. */
int futhark_context_config_set_tuning_param(struct futhark_context_config *cfg, const char *name, size_t value);
int futhark_get_tuning_param_count(void);
const char *futhark_get_tuning_param_name(int i);
const char *futhark_get_tuning_param_class(int i);

/* After `new`, ask for the error. If there is one, the context can only be freed. Any thread may use a context. */
struct futhark_context;
struct futhark_context *futhark_context_new(struct futhark_context_config *cfg);
void futhark_context_free(struct futhark_context *ctx);

/* Waits for the device, and gives the error of any kernel that has failed. */
int futhark_context_sync(struct futhark_context *ctx);
int futhark_context_clear_caches(struct futhark_context *ctx);
void futhark_context_pause_profiling(struct futhark_context *ctx);
void futhark_context_unpause_profiling(struct futhark_context *ctx);
void futhark_context_set_logging_file(struct futhark_context *ctx, FILE *file);

/* The caller frees these strings. */
char *futhark_context_get_error(struct futhark_context *ctx);
char *futhark_context_report(struct futhark_context *ctx);

#ifdef FUTHARK_BACKEND_multicore
void futhark_context_config_set_num_threads(struct futhark_context_config *cfg, int n);
#endif

#if defined(FUTHARK_BACKEND_opencl) || defined(FUTHARK_BACKEND_cuda)
void futhark_context_config_set_device(struct futhark_context_config *cfg, const char *name);
void futhark_context_config_set_unified_memory(struct futhark_context_config *cfg, int flag);
void futhark_context_config_set_default_threshold(struct futhark_context_config *cfg, int size);
void futhark_context_config_set_default_thread_block_size(struct futhark_context_config *cfg, int size);
void futhark_context_config_set_default_group_size(struct futhark_context_config *cfg, int size);
void futhark_context_config_set_default_grid_size(struct futhark_context_config *cfg, int count);
void futhark_context_config_set_default_num_groups(struct futhark_context_config *cfg, int count);
void futhark_context_config_set_default_tile_size(struct futhark_context_config *cfg, int size);
const char *futhark_context_config_get_program(struct futhark_context_config *cfg);
void futhark_context_config_set_program(struct futhark_context_config *cfg, const char *program);
void futhark_context_config_dump_program_to(struct futhark_context_config *cfg, const char *path);
#endif

#ifdef FUTHARK_BACKEND_opencl
/* Pointers to these are cl_command_queue, cl_program and cl_mem. */
struct _cl_command_queue;
struct _cl_program;
struct _cl_mem;
void futhark_context_config_set_platform(struct futhark_context_config *cfg, const char *name);
void futhark_context_config_select_device_interactively(struct futhark_context_config *cfg);
void futhark_context_config_set_command_queue(struct futhark_context_config *cfg, struct _cl_command_queue *queue);
void futhark_context_config_add_build_option(struct futhark_context_config *cfg, const char *option);
void futhark_context_config_load_binary_from(struct futhark_context_config *cfg, const char *path);
struct _cl_command_queue *futhark_context_get_command_queue(struct futhark_context *ctx);
struct _cl_program *futhark_context_get_program(struct futhark_context *ctx);
#endif

#ifdef FUTHARK_BACKEND_cuda
void futhark_context_config_add_nvrtc_option(struct futhark_context_config *cfg, const char *option);
void futhark_context_dump_ptx_to(struct futhark_context_config *cfg, const char *path);
void futhark_context_config_load_ptx_from(struct futhark_context_config *cfg, const char *path);
#endif

#ifdef __cplusplus
}
#endif
