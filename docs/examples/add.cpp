// z = x + y for any length. Each core takes every GetBlockNum()-th tile of TILE elements. The case
// defines TILE and BUFFERS; with two buffers, one tile is loaded while another is added or stored.

#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR tiling) {
  GET_TILING_DATA(sizes, tiling);
  GlobalTensor<DTYPE_X> x_gm, y_gm, z_gm;
  x_gm.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(x), sizes.length);
  y_gm.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(y), sizes.length);
  z_gm.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(z), sizes.length);

  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;  // each buffer holds a tile of x, then one of y
  TQue<TPosition::VECOUT, 1> sums;
  pipe.InitBuffer(inputs, BUFFERS, 2 * TILE * sizeof(DTYPE_X));
  pipe.InitBuffer(sums, BUFFERS, TILE * sizeof(DTYPE_X));

  for (int64_t at = GetBlockIdx() * TILE; at < sizes.length; at += GetBlockNum() * TILE) {
    const uint32_t count = sizes.length - at < TILE ? sizes.length - at : TILE;
    const DataCopyExtParams exactly(1, count * sizeof(DTYPE_X), 0, 0, 0);  // one row, to the byte

    LocalTensor<DTYPE_X> in = inputs.AllocTensor<DTYPE_X>();
    DataCopyPad(in, x_gm[at], exactly, {});  // DataCopy would lose a tail of under 32 bytes
    DataCopyPad(in[TILE], y_gm[at], exactly, {});
    inputs.EnQue(in);

    in = inputs.DeQue<DTYPE_X>();  // waits for both loads
    LocalTensor<DTYPE_X> sum = sums.AllocTensor<DTYPE_X>();
    Add(sum, in, in[TILE], count);
    inputs.FreeTensor(in);
    sums.EnQue(sum);

    sum = sums.DeQue<DTYPE_X>();  // waits for the addition
    DataCopyPad(z_gm[at], sum, exactly);
    sums.FreeTensor(sum);
  }
}
