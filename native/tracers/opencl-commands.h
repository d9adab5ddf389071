// Times OpenCL's commands on the device.
#pragma once

#include "opencl-loader.h"
#include "stream.h"

// Takes over a reference to `event`. The command was queued between `record.start` and now.
void WatchCommand(cl_command_queue queue, cl_event event, kz_event record);

// Records that the host has waited since `start`, and then the commands that have ended.
void RecordWait(int64_t start);

// A command may now depend on something that the program does later, so waiting for it could last for ever.
void StopWaitingAfterCommands();

// Calls `enqueue` with a place for the command's event, whether or not the program asked for one.
template <class Enqueue>
int32_t Command(cl_command_queue queue, kz_event record, bool is_blocking, cl_event* wanted, Enqueue enqueue) {
  cl_event event = nullptr;
  record.start = Now();
  const int32_t status = enqueue(&event);
  if (status) return status;
  if (wanted) REAL(clRetainEvent)(*wanted = event);
  WatchCommand(queue, event, record);
  if (is_blocking) RecordWait(record.start);
  return status;
}
