#include "tilebench/toolkit/ascendc/basic/event_ids.h"

#include <fmt/core.h>

#include <bit>

#include "tilebench/chip/emulator/program.h"

namespace tilebench::ascendc::detail {
namespace {

constexpr int kIdCount = kFirstQueueFlag;

std::string Between(Handover pipes) {
  return fmt::format("from the {} pipe to the {} pipe", Name(static_cast<Pipe>(pipes.from)),
                     Name(static_cast<Pipe>(pipes.to)));
}

// The flag of a freed buffer is mostly long past, so chips are seen to get by with that clash.
void ReportClash(const Site& site, Handover pipes, int id, bool is_enqueued) {
  Program::Current().Report(
      FindingKind::kQueueMisuse, is_enqueued ? Severity::kError : Severity::kWarning, site,
      fmt::format("event id {} {} is raised both by a SetFlag and by a queue's {}. On a chip they "
                  "are one flag, so a wait can pass too early, or hang; take the id from "
                  "FetchEventID or AllocEventID",
                  id, Between(pipes), is_enqueued ? "EnQue" : "FreeTensor"));
}

}  // namespace

int EventIds::Fetch(const Site& site, Handover pipes) const {
  const int id = std::countr_one(stocks_[Pack(pipes.from, pipes.to)].allocated);
  if (id == kIdCount) {
    Program::Current().Fault(
        FindingKind::kQueueMisuse, site,
        fmt::format("all {} event ids {} are taken, and a chip has no more. Each buffer of a queue "
                    "holds one while it is queued or freed; use fewer buffers, or release ids with "
                    "FreeAllEvent or ReleaseEventID",
                    kIdCount, Between(pipes)));
  }
  return id % kIdCount;
}

void EventIds::Mark(Handover pipes, int id, bool allocated) {
  uint8_t& ids = Of(pipes).allocated;
  const int bit = 1 << (id & (kIdCount - 1));
  ids = allocated ? ids | bit : ids & ~bit;
}

void EventIds::ReleaseAll(int kept) {
  for (Stock& stock : stocks_) stock = {.raised = stock.raised};
  Of({PIPE_M, PIPE_MTE1}).allocated = (1 << kept) - 1;
}

int EventIds::TakeForQueue(const Site& site, Handover pipes, bool is_enqueued) {
  const int id = Fetch(site, pipes);
  Stock& stock = Of(pipes);
  if ((stock.allocated >> id & 1) != 0) return -1;
  if ((stock.raised >> id & 1) != 0) ReportClash(site, pipes, id, is_enqueued);
  stock.allocated |= 1 << id;
  (is_enqueued ? stock.enqueued : stock.freed) |= 1 << id;
  return id;
}

void EventIds::ReturnFromQueue(Handover pipes, int id) {
  Stock& stock = Of(pipes);
  const int others = ~(1 << id);
  stock.allocated &= others;
  stock.enqueued &= others;
  stock.freed &= others;
}

void EventIds::NoteSet(const Site& site, Handover pipes, int id) {
  Stock& stock = Of(pipes);
  stock.raised |= 1 << id;
  if (((stock.enqueued | stock.freed) >> id & 1) != 0) {
    ReportClash(site, pipes, id, (stock.enqueued >> id & 1) != 0);
  }
}

}  // namespace tilebench::ascendc::detail
