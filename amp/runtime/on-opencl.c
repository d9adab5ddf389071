/* The HSA, CL12 and CL11 runtimes, which all go through OpenCL. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "bridge.h"
#include "device.h"
#include "opencl-api.h"

enum { KZ_OPENCL_CONSTANTS(KZ_DEFINE_CONSTANT) };
enum { DEVICE_ADDRESS_BITS = 0x100d, DEVICE_VERSION = 0x102f, DEVICE_HOST_UNIFIED_MEMORY = 0x1035, DEVICE_IL_VERSION = 0x105b };
KZ_OPENCL_FUNCTIONS(KZ_DECLARE_FUNCTION)

/* False if the device does not know the question. */
static bool mentions(cl_device_id id, uint32_t what, const char *word) {
  size_t size;
  if (clGetDeviceInfo(id, what, 0, NULL, &size)) return false;
  char text[size + 1];
  text[size] = 0;
  return !clGetDeviceInfo(id, what, size, text, NULL) && strstr(text, word);
}

static uint64_t number_for(cl_device_id id, uint32_t what) {
  uint64_t answer = 0;
  clGetDeviceInfo(id, what, sizeof answer, &answer, NULL);
  return answer;
}

/* AMD's driver names a device by its architecture and features: "gfx90a:sramecc+:xnack-". */
static const char *architecture_of(const kz_device_description *device, char room[static 16]) {
  return sscanf(device->name, "%15[a-z0-9]", room) == 1 && !strncmp(room, "gfx", 3) ? room : NULL;
}

const char *kz_amp_examine(const kz_amp_program *program, const kz_device_description *found, kz_amp_device *device) {
  static const char owner[] = "The OpenCL loader";
  void *library = RTLD_DEFAULT;
  KZ_OPENCL_FUNCTIONS(KZ_LOAD_FUNCTION)
  device->has_doubles = mentions(found->handle, CL_DEVICE_EXTENSIONS, "cl_khr_fp64");
  device->shares_memory = program->runtime != KZ_AMP_CL11 && number_for(found->handle, DEVICE_HOST_UNIFIED_MEMORY);
  if (program->runtime == KZ_AMP_HSA) {
    char room[16];
    const char *architecture = architecture_of(found, room);
    if (!architecture) return "No OpenCL driver offers an AMD GPU.";
    return kz_amp_is_built_for(program, architecture) ? NULL : "The program has no code object for this GPU: see --amd-gpu.";
  }
  if (mentions(found->handle, DEVICE_VERSION, "OpenCL 1.0 ")) return "The OpenCL driver is older than 1.1.";
  if (program->runtime == KZ_AMP_CL12 && mentions(found->handle, DEVICE_VERSION, "OpenCL 1.1 "))
    return "The OpenCL driver is older than 1.2.";
  return NULL;
}

static cl_context opencl_of(kz_context *context) {
  cl_context opencl = NULL;
  clGetCommandQueueInfo(kz_device_queue(context->backend->device), CL_QUEUE_CONTEXT, sizeof opencl, &opencl, NULL);
  return opencl;
}

/* Returns false if the driver does not take it. */
static bool load_spirv(kz_context *context, kz_module *module, const kz_amp_code *code, const char *option) {
  cl_device_id id = context->description.handle;
  const char *refused = getenv("CLAMP_NOSPIR");
  cl_program (*create)(cl_context, const void *, size_t, int32_t *) = dlsym(RTLD_DEFAULT, "clCreateProgramWithIL");
  if (!code || !create || (refused && !strcmp(refused, "1")) || kz_amp_program_of(context)->runtime == KZ_AMP_CL11) return false;
  if (mentions(id, DEVICE_VERSION, "OpenCL 1.") || mentions(id, DEVICE_VERSION, "OpenCL 2.0 ")) return false;
  if (!mentions(id, DEVICE_IL_VERSION, "SPIR-V") || number_for(id, DEVICE_ADDRESS_BITS) != 64) return false;
  int32_t status;
  cl_program program = create(opencl_of(context), code->start, code->end - code->start, &status);
  if (status) return false;
  kz_own(context, program, KZ_RELEASER(clReleaseProgram));
  bool rounds = number_for(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  char *flags = kz_own(context, kz_format("%s %s", option, rounds ? "-cl-fp32-correctly-rounded-divide-sqrt" : ""), free);
  if (clBuildProgram(program, 1, &id, flags, NULL, NULL)) return false;
  module->handle = program;
  kz_record_payload(KZ_EVENT_PROGRAM_BINARY, code->start, code->end - code->start);
  return true;
}

static kz_bytes bytes_of(const kz_amp_code *code) { return (kz_bytes){(char *)code->start, code->end - code->start}; }

void kz_amp_load(kz_context *context, kz_module *module, const kz_amp_unit *unit) {
  kz_device *device = context->backend->device;
  if (kz_amp_program_of(context)->runtime == KZ_AMP_HSA) {
    char room[16];
    module->code.binary = bytes_of(kz_amp_find_code(unit, architecture_of(&context->description, room)));
    if (kz_device_load(device, module)) return;
    kz_die("%s cannot load the program's code object. CLAMP_RUNTIME=CL12 gives it OpenCL C instead.", context->description.name);
  }
  /* PoCL miscompiles some kernels with barriers when it optimises them. */
  static const char *unoptimised[] = {"-cl-opt-disable"};
  bool is_at_risk = unit->has_barriers && strstr(context->description.platform, "Portable Computing Language");
  if (load_spirv(context, module, kz_amp_find_code(unit, "spirv"), is_at_risk ? *unoptimised : "")) return;
  context->options.compiler_options = unoptimised;
  context->options.compiler_option_count = is_at_risk;
  kz_device_compile(device, module, bytes_of(kz_amp_find_code(unit, "opencl")));
}

kz_buffer *kz_amp_share(kz_context *context, void *memory, int64_t bytes) {
  int32_t status;
  cl_mem shared = clCreateBuffer(opencl_of(context), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, memory, &status);
  if (status) return NULL;
  kz_buffer *buffer = kz_zeroed(1, sizeof *buffer);
  *buffer = (kz_buffer){1, bytes, shared};
  return buffer;
}

/* OpenCL lets a buffer be read to, or written from, its own host memory. That moves nothing unless the driver keeps a copy. */
void kz_amp_hand_over(kz_context *context, kz_buffer *buffer, char *memory, int64_t offset, int64_t bytes, bool to_device) {
  kz_device *device = context->backend->device;
  kz_backend_finish(context);
  if (to_device) kz_device_write(device, buffer, offset, memory + offset, bytes, KZ_NO_TIMER);
  else kz_device_read(device, memory + offset, buffer, offset, bytes, KZ_NO_TIMER);
  kz_device_wait(device);
}

void kz_amp_unshare(kz_buffer *buffer) {
  clReleaseMemObject(buffer->data);
  free(buffer);
}
