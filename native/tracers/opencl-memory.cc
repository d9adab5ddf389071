// Stands in for OpenCL's functions that allocate and copy.
#include <map>
#include <mutex>

#include "opencl-commands.h"

namespace {

// Ranges of host addresses, each with its length.
class Ranges {
 public:
  void Add(const void* start, size_t bytes) {
    std::lock_guard lock(mutex_);
    lengths_[Address(start)] = bytes;
  }

  // Gives the length, or 0 if no range starts there.
  size_t Remove(const void* start) {
    std::lock_guard lock(mutex_);
    const auto removed = lengths_.extract(Address(start));
    return removed ? removed.mapped() : 0;
  }

  bool Holds(const void* pointer) {
    std::lock_guard lock(mutex_);
    auto range = lengths_.upper_bound(Address(pointer));
    return range != lengths_.begin() && (--range, Address(pointer) < range->first + range->second);
  }

 private:
  static uintptr_t Address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

  std::mutex mutex_;
  std::map<uintptr_t, size_t> lengths_;
};

Ranges &mapped_for_writing = *new Ranges, &shared_memory = *new Ranges;

kz_event About(kz_event_kind kind, const void* memory, size_t bytes) {
  kz_event record = Event(kind);
  record.address = reinterpret_cast<uintptr_t>(memory);
  record.bytes = bytes;
  return record;
}

void RecordFree(const void* memory, size_t bytes) {
  Stream::Get().AddFree(reinterpret_cast<uintptr_t>(memory), bytes, Now());
}

template <class Create>
cl_mem Allocation(uint64_t flags, Create create) {
  const int64_t start = Now();
  const cl_mem memory = create();
  if (!memory) return memory;
  const auto bytes = Ask<size_t>(REAL(clGetMemObjectInfo), memory, CL_MEM_SIZE);
  Stream::Get().AddSpan(About(KZ_EVENT_ALLOCATE, memory, bytes), start);
  if (flags & CL_MEM_COPY_HOST_PTR) Stream::Get().AddSpan(About(KZ_EVENT_COPY_TO_DEVICE, memory, bytes), start);
  const auto on_end = [](cl_mem ended, void* size) { RecordFree(ended, reinterpret_cast<size_t>(size)); };
  REAL(clSetMemObjectDestructorCallback)(memory, on_end, reinterpret_cast<void*>(bytes));
  return memory;
}

size_t Volume(const size_t* region) { return region ? region[0] * region[1] * region[2] : 0; }

size_t ImageBytes(cl_mem image, const size_t* region) {
  return Volume(region) * Ask<size_t>(REAL(clGetImageInfo), image, CL_IMAGE_ELEMENT_SIZE);
}

}  // namespace

cl_mem clCreateBuffer(cl_context context, uint64_t flags, size_t bytes, void* host, int32_t* status) {
  return Allocation(flags, [&] { return REAL(clCreateBuffer)(context, flags, bytes, host, status); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const uint64_t* properties, uint64_t flags, size_t bytes,
                                    void* host, int32_t* status) {
  return Allocation(
      flags, [&] { return REAL(clCreateBufferWithProperties)(context, properties, flags, bytes, host, status); });
}

cl_mem clCreateImage(cl_context context, uint64_t flags, const _cl_image_format* format, const _cl_image_desc* shape,
                     void* host, int32_t* status) {
  return Allocation(flags, [&] { return REAL(clCreateImage)(context, flags, format, shape, host, status); });
}

void* clSVMAlloc(cl_context context, uint64_t flags, size_t bytes, uint32_t alignment) {
  const int64_t start = Now();
  void* const memory = REAL(clSVMAlloc)(context, flags, bytes, alignment);
  if (!memory) return memory;
  shared_memory.Add(memory, bytes);
  Stream::Get().AddSpan(About(KZ_EVENT_ALLOCATE, memory, bytes), start);
  return memory;
}

void clSVMFree(cl_context context, void* memory) {
  if (const size_t bytes = shared_memory.Remove(memory)) RecordFree(memory, bytes);
  REAL(clSVMFree)(context, memory);
}

// Each of these ends with the events to wait for and the place for its own, and passes the rest on.
#define EVENTS uint32_t count, const cl_event *after, cl_event *wanted
#define PASS_ON(name, record, is_blocking, ...) \
  Command(queue, record, is_blocking, wanted,   \
          [&](cl_event* event) { return REAL(name)(queue, __VA_ARGS__, count, after, event); })

int32_t clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, uint32_t blocks, size_t offset, size_t bytes, void* to,
                            EVENTS) {
  return PASS_ON(clEnqueueReadBuffer, About(KZ_EVENT_COPY_TO_HOST, from, bytes), blocks, from, blocks, offset, bytes,
                 to);
}

int32_t clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, uint32_t blocks, size_t offset, size_t bytes,
                             const void* from, EVENTS) {
  return PASS_ON(clEnqueueWriteBuffer, About(KZ_EVENT_COPY_TO_DEVICE, to, bytes), blocks, to, blocks, offset, bytes,
                 from);
}

int32_t clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                            size_t bytes, EVENTS) {
  const kz_event record = About(KZ_EVENT_COPY_ON_DEVICE, to, bytes);
  return PASS_ON(clEnqueueCopyBuffer, record, false, from, to, from_offset, to_offset, bytes);
}

int32_t clEnqueueFillBuffer(cl_command_queue queue, cl_mem to, const void* pattern, size_t pattern_bytes, size_t offset,
                            size_t bytes, EVENTS) {
  return PASS_ON(clEnqueueFillBuffer, About(KZ_EVENT_FILL, to, bytes), false, to, pattern, pattern_bytes, offset,
                 bytes);
}

#define RECTANGLE_PARAMETERS                                                                                          \
  const size_t *origin, const size_t *other_origin, const size_t *region, size_t row, size_t slice, size_t other_row, \
      size_t other_slice
#define RECTANGLE origin, other_origin, region, row, slice, other_row, other_slice

int32_t clEnqueueReadBufferRect(cl_command_queue queue, cl_mem from, uint32_t blocks, RECTANGLE_PARAMETERS, void* to,
                                EVENTS) {
  const kz_event record = About(KZ_EVENT_COPY_TO_HOST, from, Volume(region));
  return PASS_ON(clEnqueueReadBufferRect, record, blocks, from, blocks, RECTANGLE, to);
}

int32_t clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem to, uint32_t blocks, RECTANGLE_PARAMETERS,
                                 const void* from, EVENTS) {
  const kz_event record = About(KZ_EVENT_COPY_TO_DEVICE, to, Volume(region));
  return PASS_ON(clEnqueueWriteBufferRect, record, blocks, to, blocks, RECTANGLE, from);
}

int32_t clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, RECTANGLE_PARAMETERS, EVENTS) {
  return PASS_ON(clEnqueueCopyBufferRect, About(KZ_EVENT_COPY_ON_DEVICE, to, Volume(region)), false, from, to,
                 RECTANGLE);
}

int32_t clEnqueueReadImage(cl_command_queue queue, cl_mem from, uint32_t blocks, const size_t* origin,
                           const size_t* region, size_t row, size_t slice, void* to, EVENTS) {
  const kz_event record = About(KZ_EVENT_COPY_TO_HOST, from, ImageBytes(from, region));
  return PASS_ON(clEnqueueReadImage, record, blocks, from, blocks, origin, region, row, slice, to);
}

int32_t clEnqueueWriteImage(cl_command_queue queue, cl_mem to, uint32_t blocks, const size_t* origin,
                            const size_t* region, size_t row, size_t slice, const void* from, EVENTS) {
  const kz_event record = About(KZ_EVENT_COPY_TO_DEVICE, to, ImageBytes(to, region));
  return PASS_ON(clEnqueueWriteImage, record, blocks, to, blocks, origin, region, row, slice, from);
}

int32_t clEnqueueSVMMemcpy(cl_command_queue queue, uint32_t blocks, void* to, const void* from, size_t bytes, EVENTS) {
  const kz_event_kind kind = !shared_memory.Holds(to)    ? KZ_EVENT_COPY_TO_HOST
                             : shared_memory.Holds(from) ? KZ_EVENT_COPY_ON_DEVICE
                                                         : KZ_EVENT_COPY_TO_DEVICE;
  return PASS_ON(clEnqueueSVMMemcpy, About(kind, to, bytes), blocks, blocks, to, from, bytes);
}

// Mapping brings the contents to the host, unless they are to be overwritten. Unmapping sends back what may be changed.
void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, uint32_t blocks, uint64_t flags, size_t offset,
                         size_t bytes, EVENTS, int32_t* error) {
  void* mapped = nullptr;
  const kz_event record = About(KZ_EVENT_COPY_TO_HOST, buffer, flags & (CL_MAP_READ | CL_MAP_WRITE) ? bytes : 0);
  const int32_t status = Command(queue, record, blocks, wanted, [&](cl_event* event) {
    int32_t result;
    mapped = REAL(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, bytes, count, after, event, &result);
    return result;
  });
  if (error) *error = status;
  if (mapped && flags != CL_MAP_READ) mapped_for_writing.Add(mapped, bytes);
  return mapped;
}

int32_t clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void* mapped, EVENTS) {
  const size_t bytes = mapped_for_writing.Remove(mapped);
  if (bytes == 0) return REAL(clEnqueueUnmapMemObject)(queue, memory, mapped, count, after, wanted);
  return PASS_ON(clEnqueueUnmapMemObject, About(KZ_EVENT_COPY_TO_DEVICE, memory, bytes), false, memory, mapped);
}
