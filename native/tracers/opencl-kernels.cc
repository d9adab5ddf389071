// Stands in for OpenCL's functions that build and launch kernels, and that make and wait for queues.
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "opencl-commands.h"

namespace {

// A driver for CPUs spends up to a second on each kernel when asked for a binary.
constexpr size_t kMostKernelsInCpuBinary = 8;

std::mutex recorded_mutex;
auto& recorded_programs = *new std::set<cl_program>;
auto& recorded_kernels = *new std::set<int>;

void RecordCode(cl_program program, cl_device_id device) {
  Stream& stream = Stream::Get();
  const auto about = REAL(clGetProgramInfo);
  stream.AddCode(KZ_EVENT_KERNEL_SOURCE, AskText(about, program, CL_PROGRAM_SOURCE));
  const bool is_cpu = Ask<uint64_t>(REAL(clGetDeviceInfo), device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
  if (is_cpu && Ask<size_t>(about, program, CL_PROGRAM_NUM_KERNELS) > kMostKernelsInCpuBinary) return;

  const int64_t start = Now();
  std::vector<size_t> sizes(Ask<uint32_t>(about, program, CL_PROGRAM_NUM_DEVICES));
  if (about(program, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(size_t), sizes.data(), nullptr)) return;
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> places;
  for (size_t i = 0; i < sizes.size(); i++) places.push_back(binaries[i].assign(sizes[i], 0).data());
  if (about(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*), places.data(), nullptr)) return;
  for (const std::string& binary : binaries) stream.AddCode(KZ_EVENT_PROGRAM_BINARY, binary);
  stream.AddSpan(KZ_EVENT_DEVICE_COMPILE, start);
}

// Kernels go by their names, since a driver gives a released kernel's handle to the next.
int KernelNumber(cl_command_queue queue, cl_kernel kernel) {
  static const bool wants_code = Setting("CODE") == "yes";
  const std::string name = AskText(REAL(clGetKernelInfo), kernel, CL_KERNEL_FUNCTION_NAME);
  const int number = Stream::Get().Kernel(name);
  const auto program = Ask<cl_program>(REAL(clGetKernelInfo), kernel, CL_KERNEL_PROGRAM);
  const auto device = Ask<cl_device_id>(REAL(clGetCommandQueueInfo), queue, CL_QUEUE_DEVICE);
  if (!program || !device) return number;
  std::lock_guard lock(recorded_mutex);
  if (wants_code && recorded_programs.insert(program).second) RecordCode(program, device);
  if (recorded_kernels.insert(number).second) {
    const auto need = [&](uint32_t what) {
      return Ask<uint64_t>(REAL(clGetKernelWorkGroupInfo), kernel, device, what);
    };
    Stream::Get().AddResources(number, name, 0, need(CL_KERNEL_LOCAL_MEM_SIZE), need(CL_KERNEL_PRIVATE_MEM_SIZE));
  }
  return number;
}

void RecordBuild(cl_program program, int64_t start) {
  Stream::Get().AddSpan(KZ_EVENT_DEVICE_COMPILE, start);
  std::lock_guard lock(recorded_mutex);
  recorded_programs.erase(program);
}

}  // namespace

int32_t clBuildProgram(cl_program program, uint32_t count, const cl_device_id* devices, const char* options,
                       void (*notify)(cl_program, void*), void* data) {
  const int64_t start = Now();
  const int32_t status = REAL(clBuildProgram)(program, count, devices, options, notify, data);
  RecordBuild(program, start);
  return status;
}

cl_program clLinkProgram(cl_context context, uint32_t count, const cl_device_id* devices, const char* options,
                         uint32_t part_count, const cl_program* parts, void (*notify)(cl_program, void*), void* data,
                         int32_t* status) {
  const int64_t start = Now();
  const auto program = REAL(clLinkProgram)(context, count, devices, options, part_count, parts, notify, data, status);
  RecordBuild(program, start);
  return program;
}

// Where the program leaves the block's size to the driver, the blocks count threads, and the threads are 0.
int32_t clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, uint32_t rank, const size_t* offset,
                               const size_t* global, const size_t* local, uint32_t count, const cl_event* after,
                               cl_event* wanted) {
  kz_event record = Event(KZ_EVENT_LAUNCH, KernelNumber(queue, kernel));
  for (uint32_t axis = 0; global && axis < rank && axis < 3; axis++) {
    const size_t threads = record.threads[axis] = local ? local[axis] : 0;
    record.blocks[axis] = threads ? (global[axis] + threads - 1) / threads : global[axis];
  }
  return Command(queue, record, false, wanted, [&](cl_event* event) {
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local, count, after, event);
  });
}

int32_t clEnqueueTask(cl_command_queue queue, cl_kernel kernel, uint32_t count, const cl_event* after,
                      cl_event* wanted) {
  const size_t one = 1;
  return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, count, after, wanted);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, uint64_t flags, int32_t* status) {
  return REAL(clCreateCommandQueue)(context, device, flags | CL_QUEUE_PROFILING_ENABLE, status);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device, const uint64_t* given,
                                                    int32_t* status) {
  std::vector<uint64_t> pairs = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
  for (; given && given[0]; given += 2) {
    if (given[0] == CL_QUEUE_PROPERTIES) pairs[1] |= given[1];
    else pairs.insert(pairs.end(), given, given + 2);
  }
  pairs.push_back(0);
  return REAL(clCreateCommandQueueWithProperties)(context, device, pairs.data(), status);
}

cl_event clCreateUserEvent(cl_context context, int32_t* status) {
  StopWaitingAfterCommands();
  return REAL(clCreateUserEvent)(context, status);
}

int32_t clFinish(cl_command_queue queue) {
  const int64_t start = Now();
  const int32_t status = REAL(clFinish)(queue);
  RecordWait(start);
  return status;
}

int32_t clWaitForEvents(uint32_t count, const cl_event* events) {
  const int64_t start = Now();
  const int32_t status = REAL(clWaitForEvents)(count, events);
  RecordWait(start);
  return status;
}
