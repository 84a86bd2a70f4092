#pragma once

#include <cstdint>

// The kernel functions. Each argument is an address in GM, and `tiling` that of a Tiling.
namespace tilebench::matmul_cast {

// Mixed kernels. `workspace` has `slots` float32 tiles for each block that has work.
void FusedThroughUb(uint8_t* a, uint8_t* b, uint8_t* c, uint8_t* tiling);
void FusedThroughGm(uint8_t* a, uint8_t* b, uint8_t* c, uint8_t* workspace, uint8_t* tiling);

// A cube kernel and a vector kernel. `product` is float32 [m, CubePitch(n)].
void MatmulAlone(uint8_t* a, uint8_t* b, uint8_t* product, uint8_t* tiling);
void CastAlone(uint8_t* product, uint8_t* c, uint8_t* tiling);

}  // namespace tilebench::matmul_cast
