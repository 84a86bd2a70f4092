#pragma once

#include <functional>
#include <initializer_list>

#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/trace/trace.h"

// Hand-built traces for the timing tests.
namespace tilebench::test {

constexpr int64_t kMiB = 1 << 20;

struct Program : ProgramTrace {
  void Emit(Event event, std::initializer_list<Region> operands = {}) {
    event.first_region = outer_regions.size();
    event.region_count = operands.size();
    outer_regions.insert(outer_regions.end(), operands);
    events.Edit().push_back(event);
  }

  void Load(const Region& from, Space to = Space::kUb) {
    Emit({.opcode = Opcode::kCopy, .pipe = Pipe::kMte2, .site = Site::Here("DataCopy")},
         {Whole(to, Access::kWrite, 0, from.bytes()), from});
  }
  void Store(int64_t offset, int64_t bytes) {
    Emit({.opcode = Opcode::kCopy, .pipe = Pipe::kMte3},
         {Whole(Space::kGm, Access::kWrite, offset, bytes),
          Whole(Space::kUb, Access::kRead, 0, bytes)});
  }
  void Add(int64_t z, int64_t x, int64_t y, uint32_t repeats) {
    Emit({.opcode = Opcode::kVector, .pipe = Pipe::kVector, .element_bytes = 2, .m = repeats},
         {Whole(Space::kUb, Access::kWrite, z, repeats * 256),
          Whole(Space::kUb, Access::kRead, x, repeats * 256),
          Whole(Space::kUb, Access::kRead, y, repeats * 256)});
  }
  void Mmad(uint32_t m, uint32_t n, uint32_t k, bool unit_flag = false) {
    Emit({.opcode = Opcode::kMmad,
          .pipe = Pipe::kCube,
          .traits = Traits(unit_flag),
          .element_bytes = 2,
          .m = m,
          .n = n,
          .k = k},
         {Whole(Space::kL0C, Access::kUpdate, 0, 4 * m * n)});
  }
  void Fixpipe(uint32_t m, uint32_t n, bool unit_flag) {
    Emit({.opcode = Opcode::kFixpipe,
          .pipe = Pipe::kFixpipe,
          .traits = Traits(unit_flag),
          .m = m,
          .n = n},
         {Whole(Space::kGm, Access::kWrite, 0, 2 * m * n),
          Whole(Space::kL0C, Access::kRead, 0, 4 * m * n)});
  }
  void Scalar(float cycles) { Emit({.scalar_cycles = cycles}); }

  void Set(Pipe from, Pipe to, uint16_t id = 0) {
    Emit({.opcode = Opcode::kSetFlag, .pipe = from, .peer = to, .id = id});
  }
  void Wait(Pipe from, Pipe to, uint16_t id = 0) {
    Emit({.opcode = Opcode::kWaitFlag, .pipe = to, .peer = from, .id = id});
  }
  void Order(Pipe first, Pipe then) {
    Set(first, then);
    Wait(first, then);
  }
  void Cross(Opcode opcode, Scope scope) {
    Emit({.opcode = opcode, .variant = static_cast<uint8_t>(scope)});
  }

 private:
  static Region Whole(Space space, Access access, int64_t offset, int64_t bytes) {
    return {.space = space,
            .access = access,
            .row_bytes = static_cast<uint32_t>(bytes),
            .offset = offset};
  }
  static uint8_t Traits(bool unit_flag) { return unit_flag ? Event::kUnitFlag : 0; }
};

inline Trace Launch(CoreKind core, int blocks, int cores,
                    const std::function<void(Program&)>& body) {
  Trace trace{.block_dim = blocks, .cores = cores};
  for (int block = 0; block < blocks; ++block) {
    Program program;
    program.core = core;
    program.block = block;
    body(program);
    trace.programs.push_back(program);
  }
  return trace;
}

// Reads `bytes`, works on them in place and writes them out, in tiles of 32 KiB.
inline Trace Stream(int64_t bytes, int blocks, int buffers) {
  constexpr uint32_t kTile = 32 << 10;
  const int64_t share = bytes / blocks;
  return Launch(CoreKind::kVector, blocks, 48, [&](Program& program) {
    for (int64_t tile = 0; tile < share / kTile; ++tile) {
      const int64_t offset = program.block * share + tile * kTile;
      if (tile >= buffers) program.Wait(Pipe::kMte3, Pipe::kMte2, tile % buffers);
      program.Load({.row_bytes = kTile, .offset = offset});
      program.Order(Pipe::kMte2, Pipe::kVector);
      program.Add(0, 0, 0, kTile / 256);
      program.Order(Pipe::kVector, Pipe::kMte3);
      program.Store(bytes + offset, kTile);
      program.Set(Pipe::kMte3, Pipe::kMte2, tile % buffers);
    }
  });
}

}  // namespace tilebench::test
