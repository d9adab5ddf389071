// Gives JavaScript a `Process`. `addon.ts` declares the interface.
#define NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS  // A worker may be terminated in the middle of a call.
#include <napi.h>

#include <memory>

#include "nvml.h"
#include "process.h"

namespace {

std::string Text(Napi::Value value) { return value.As<Napi::String>(); }

std::vector<std::string> Texts(Napi::Value value) {
  const auto array = value.As<Napi::Array>();
  std::vector<std::string> texts;
  for (uint32_t i = 0; i < array.Length(); i++) texts.push_back(Text(array.Get(i)));
  return texts;
}

Command ReadCommand(Napi::Object options) {
  Command command;
  command.executable = Text(options.Get("executable"));
  command.folder = Text(options.Get("cwd"));
  command.arguments = Texts(options.Get("args"));
  command.environment = Texts(options.Get("env"));
  command.output_file = Text(options.Get("stdoutFile"));
  command.output_limit = options.Get("outputLimit").As<Napi::Number>().Int64Value();
  command.is_attached = options.Get("isAttached").ToBoolean();
  const Napi::Value input = options.Get("stdin");
  if (input.IsNull()) {
    command.awaits_input = true;
  } else if (input.IsString()) {
    command.input_file = Text(input);
  } else {
    auto bytes = input.As<Napi::Uint8Array>();
    command.input_bytes = {reinterpret_cast<const char*>(bytes.Data()), bytes.ByteLength()};
  }
  return command;
}

// A copy, as Electron allows no buffer outside V8's own memory.
Napi::Value Bytes(Napi::Env env, const std::string& bytes) {
  return Napi::Buffer<char>::Copy(env, bytes.data(), bytes.size());
}

Napi::Value DescribeEnding(Napi::Env env, const Ending& ending) {
  auto object = Napi::Object::New(env);
  object.Set("status", ending.status);
  object.Set("signal", ending.signal);
  object.Set("stdout", Bytes(env, ending.output.kept));
  object.Set("stdoutBytes", static_cast<double>(ending.output.total_bytes));
  object.Set("stderr", Bytes(env, ending.errors.kept));
  object.Set("stderrBytes", static_cast<double>(ending.errors.total_bytes));
  return object;
}

void Deliver(Napi::Env env, Napi::Function on_news, Process* process, void*) {
  if (env == nullptr) return;
  const News news = process->TakeNews();
  on_news.Call({Bytes(env, news.events), news.ending ? DescribeEnding(env, *news.ending) : env.Undefined()});
}

using Messenger = Napi::TypedThreadSafeFunction<Process, void, Deliver>;

Napi::Value Start(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  const Command command = ReadCommand(info[0].As<Napi::Object>());
  if (env.IsExceptionPending()) return {};

  // The messenger is also finalised when its thread of JavaScript ends, which must leave no process behind.
  const auto process = std::make_shared<Process>();
  const auto finalise = [process](Napi::Env, void*, Process*) { process->Abandon(); };
  const Messenger messenger = Messenger::New(env, info[1].As<Napi::Function>(), "kenaz", 0, 1, process.get(), finalise);
  const auto failure = process->Start(command, [messenger, is_open = true](bool is_last) mutable {
    is_open = is_open && messenger.NonBlockingCall() == napi_ok;
    if (is_open && is_last) messenger.Release();
  });
  if (failure) {
    messenger.Release();
    Napi::Error::New(env, *failure).ThrowAsJavaScriptException();
    return {};
  }
  const auto kill = [process](const Napi::CallbackInfo& call) { process->Kill(call[0].ToNumber()); };
  const auto finish_input = [process](const Napi::CallbackInfo& call) { process->FinishInput(Text(call[0])); };
  auto child = Napi::Object::New(env);
  child.Set("kill", Napi::Function::New(env, kill));
  child.Set("finishInput", Napi::Function::New(env, finish_input));
  return child;
}

class Sampling : public Napi::AsyncWorker {
 public:
  explicit Sampling(Napi::Env env) : AsyncWorker(env), answer(env) {}
  const Napi::Promise::Deferred answer;

 private:
  void Execute() override { samples_ = SampleGpus(); }

  void OnOK() override {
    auto array = Napi::Array::New(Env());
    for (const GpuSample& sample : samples_) {
      auto object = Napi::Object::New(Env());
      object.Set("name", sample.name);
      object.Set("clockMHz", sample.clock);
      object.Set("topClockMHz", sample.top_clock);
      object.Set("memoryClockMHz", sample.memory_clock);
      object.Set("celsius", sample.celsius);
      object.Set("processes", sample.processes);
      object.Set("throttleReasons", static_cast<double>(sample.throttle_reasons));
      array.Set(array.Length(), object);
    }
    answer.Resolve(array);
  }

  std::vector<GpuSample> samples_;
};

Napi::Value StartSampling(const Napi::CallbackInfo& info) {
  auto* const sampling = new Sampling(info.Env());  // It deletes itself.
  const Napi::Promise promise = sampling->answer.Promise();
  sampling->Queue();
  return promise;
}

Napi::Object Initialise(Napi::Env env, Napi::Object exports) {
  exports.Set("start", Napi::Function::New(env, Start, "start"));
  exports.Set("sampleGpus", Napi::Function::New(env, StartSampling, "sampleGpus"));
  return exports;
}

}  // namespace

NODE_API_MODULE(kenaz, Initialise)
