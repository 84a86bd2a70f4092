#pragma once

#include <cstdint>

#include "tilebench/chip/emulator/address.h"
#include "tilebench/tensor/dtype.h"

// The instruction set of a DSP core: two DMA channels and a vector unit, which are three in-order
// pipes that overlap unless flags order them. Instructions work on whole tiles.
//
// DMA reaches every memory. The vector unit reaches only private memory, resident tensors included,
// and sums in float32. A destination may overlap neither itself nor a source.
namespace tilebench::dsp {

// An operand: planes of rows of consecutive elements. Pitches count elements; in a source, a pitch
// of 0 repeats a row or a plane.
struct View {
  Address address;
  DType dtype = DType::kFloat32;
  int64_t row_pitch = 0;
  int64_t plane_pitch = 0;
};

struct Size {
  int64_t planes = 1;
  int64_t rows = 1;
  int64_t columns = 1;
};

int BlockIndex();
int BlockCount();

// A copy between views of one type: on Pipe::kMte2 into private memory, else on Pipe::kMte3.
void Dma(const View& to, const View& from, const Size& size, const Site& site = Site::Here("Dma"));

// to = 0
void Clear(const View& to, const Size& size, const Site& site = Site::Here("Clear"));

// to = from, rounded to nearest, ties to even. One of the two is float32.
void Convert(const View& to, const View& from, const Size& size,
             const Site& site = Site::Here("Convert"));

// sums = a * b + sums, element by element, rounded once. a and b are float32 or float16.
void MultiplyAdd(const View& sums, const View& a, const View& b, const Size& size,
                 const Site& site = Site::Here("MultiplyAdd"));

enum class Sums : uint8_t { kStart, kContinue };  // from zero, or from what the destination holds

// sums[p][r][n] = a[p][r][k] * b[k][n] + sums[p][r][n] for each k < depth in rising order, each
// step rounded once. `size` is that of the sums.
void MatrixMultiplyAdd(const View& sums, const View& a, const View& b, const Size& size,
                       int64_t depth, Sums start = Sums::kContinue,
                       const Site& site = Site::Here("MatrixMultiplyAdd"));

// `from` raises a flag once its earlier work is done; `to` stalls for it and clears it. Each pair
// of pipes has flags 0 to 7.
void SetFlag(Pipe from, Pipe to, int id, const Site& site = Site::Here("SetFlag"));
void WaitFlag(Pipe from, Pipe to, int id, const Site& site = Site::Here("WaitFlag"));

}  // namespace tilebench::dsp
