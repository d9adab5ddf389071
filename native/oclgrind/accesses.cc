// A plug-in for Oclgrind that notes how kernels reach their buffers, as lines of JSON in the file that
// KENAZ_ACCESSES_FILE names. It must match the installed Oclgrind, so it is compiled when it is first needed.
#include <llvm/IR/Argument.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Type.h>
#include <oclgrind/Context.h>
#include <oclgrind/Kernel.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkItem.h>

#include <fstream>

using namespace oclgrind;

namespace {

// Offsets are kept for the first steps of one warp: the first to reach the instruction.
constexpr size_t kWarp = 32, kSteps = 8;

struct Site {
  size_t warp, bytes, buffer_bytes, count;
  std::vector<size_t> offsets[kWarp];
};

class Accesses : public Plugin {
 public:
  using Plugin::Plugin;

  bool isThreadSafe() const override { return false; }

  // A kernel's 1st, 2nd, 4th launch and so on are watched.
  void kernelBegin(const KernelInvocation* launch) override {
    const size_t ordinal = ++launches_[launch->getKernel()->getName()];
    launch_ = ordinal & (ordinal - 1) ? nullptr : launch;
  }

  void memoryLoad(const Memory* memory, const WorkItem* thread, size_t address, size_t bytes) override {
    Note("read", memory, thread, address, bytes);
  }

  void memoryStore(const Memory* memory, const WorkItem* thread, size_t address, size_t bytes,
                   const uint8_t*) override {
    Note("write", memory, thread, address, bytes);
  }

  void memoryAtomicLoad(const Memory* memory, const WorkItem* thread, AtomicOp, size_t address, size_t bytes) override {
    Note("atomic", memory, thread, address, bytes);
  }

  void kernelEnd(const KernelInvocation* launch) override {
    const Kernel& kernel = *launch->getKernel();
    std::ofstream file(getenv("KENAZ_ACCESSES_FILE"), std::ios::app);
    file.imbue(std::locale::classic());
    for (const auto& [key, site] : sites_) {
      const auto [instruction, buffer, kind] = key;
      const auto& place = instruction->getDebugLoc();
      file << "{\"kernel\":\"" << kernel.getName() << "\",\"launch\":" << launches_[kernel.getName()]
           << ",\"buffer\":\"" << ParameterFor(kernel, buffer) << "\",\"kind\":\"" << kind
           << "\",\"line\":" << (place ? place.getLine() : 0) << ",\"count\":" << site.count
           << ",\"bytes\":" << site.bytes << ",\"bufferBytes\":" << site.buffer_bytes << ",\"offsets\":[";
      for (size_t lane = 0; lane < kWarp; lane++) {
        file << (lane ? ",[" : "[");
        for (size_t step = 0; step < site.offsets[lane].size(); step++)
          file << (step ? "," : "") << site.offsets[lane][step];
        file << "]";
      }
      file << "]}\n";
    }
    sites_.clear();
  }

 private:
  void Note(const char* kind, const Memory* memory, const WorkItem* thread, size_t address, size_t bytes) {
    if (!launch_ || memory->getAddressSpace() != AddrSpaceGlobal || !memory->isAddressValid(address, bytes)) return;
    const Size3 size = launch_->getLocalSize(), local = thread->getLocalID(), global = thread->getGlobalID();
    const Size3 groups = launch_->getNumGroups();
    const size_t position = local.x + size.x * (local.y + size.y * local.z);
    const size_t group = global.x / size.x + groups.x * (global.y / size.y + groups.y * (global.z / size.z));
    const size_t warp = group << 16 | position / kWarp;
    Site& site = sites_[{thread->getCurrentInstruction(), memory->extractBuffer(address), kind}];
    if (site.count++ == 0) site = {warp, bytes, memory->getBuffer(address)->size, 1};
    auto& offsets = site.offsets[position % kWarp];
    if (site.warp == warp && offsets.size() < kSteps) offsets.push_back(memory->extractOffset(address));
  }

  std::string ParameterFor(const Kernel& kernel, size_t buffer) const {
    for (auto value = kernel.values_begin(); value != kernel.values_end(); value++) {
      const auto* parameter = llvm::dyn_cast<llvm::Argument>(value->first);
      if (!parameter || !parameter->getType()->isPointerTy() || !value->second.data) continue;
      if (m_context->getGlobalMemory()->extractBuffer(value->second.getPointer()) == buffer)
        return kernel.getArgumentName(parameter->getArgNo()).str();
    }
    return "";
  }

  const KernelInvocation* launch_ = nullptr;
  std::map<std::string, size_t> launches_;
  std::map<std::tuple<const llvm::Instruction*, size_t, const char*>, Site> sites_;
};

}  // namespace

// Never destroyed, as a program may release its context during exit.
extern "C" void initializePlugins(Context* context) { context->registerPlugin(new Accesses(context)); }
