#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/declared_only.h"
#include "tilebench/toolkit/ascendc/basic/internal_names.h"
#include "tilebench/toolkit/ascendc/basic/scalar.h"
#include "tilebench/toolkit/ascendc/basic/vector/reduce.h"

// The built-in functions of the vendor's compiler, which only users' kernels see. They are global
// through a using-directive, so that a source may declare its own.
namespace tilebench::loader::built_in {

// NOLINTBEGIN(readability-identifier-naming): the vendor's names

inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }
inline int64_t get_rsvd_cnt() { return AscendC::AscendCUtils::GetRsvdCnt(); }
inline int64_t get_acc_val() { return AscendC::GetAccVal(); }
constexpr int64_t clz(uint64_t value) { return AscendC::CountLeadingZero(value); }

inline void set_mask_count() { AscendC::SetMaskCount(); }
inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_vector_mask(uint64_t high, uint64_t low) {
  AscendC::SetVectorMask<half>(high, low);
}
inline void set_mov_pad_val(uint64_t bits) { AscendC::SetPadValue(bits); }
inline void set_atomic_none() { AscendC::SetAtomicNone(); }

enum class cache_line_t : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class dcci_dst_t : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
using enum cache_line_t;
using enum dcci_dst_t;
inline void dcci(const volatile void* address, auto lines, auto... /*memory*/) {
  const bool is_one = static_cast<int>(lines) == static_cast<int>(SINGLE_CACHE_LINE);
  AscendC::lowering::FlushScalarCache(tilebench::CallSite("dcci"),
                                      is_one ? const_cast<const void*>(address) : nullptr);
}

inline void icache_preload(int64_t length) { AscendC::ICachePreLoad(length); }
inline void set_ffts_base_addr(uint64_t address) { AscendC::SetSyncBaseAddr(address); }
inline void wait_flag_dev(uint16_t id) { AscendC::CrossCoreWaitFlag(id); }
// The message is as from GetffstMsg.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t message) {
  AscendC::lowering::SignalCores(tilebench::CallSite("ffts_cross_core_sync"), message >> 4 & 3,
                                 pipe, message >> 8 & 15);
}

// Values for a LoadData2DParams's addrMode, for a unitFlag, and for the order of a reduction's
// results.
enum addr_cal_mode_t : uint8_t { inc };
enum unit_flag_t : uint8_t { UFMode0 = 0, UFMode2 = 2, UFMode3 = 3 };
enum class Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

TILEBENCH_DECLARED_ONLY(copy_gm_to_ubuf)
TILEBENCH_DECLARED_ONLY(copy_gm_to_ubuf_align_b16)
TILEBENCH_DECLARED_ONLY(copy_gm_to_ubuf_align_b32)
TILEBENCH_DECLARED_ONLY(copy_ubuf_to_gm)
TILEBENCH_DECLARED_ONLY(copy_ubuf_to_gm_align_b16)
TILEBENCH_DECLARED_ONLY(copy_ubuf_to_gm_align_b32)
TILEBENCH_DECLARED_ONLY(copy_ubuf_to_ubuf)
TILEBENCH_DECLARED_ONLY(get_para_base)
TILEBENCH_DECLARED_ONLY(load_cbuf_to_ca_s4)
TILEBENCH_DECLARED_ONLY(load_cbuf_to_cb_s4)
TILEBENCH_DECLARED_ONLY(set_cmpmask)
TILEBENCH_DECLARED_ONLY(vadd)
TILEBENCH_DECLARED_ONLY(vadds)
TILEBENCH_DECLARED_ONLY(vcmax)
TILEBENCH_DECLARED_ONLY(vcmin)
TILEBENCH_DECLARED_ONLY(vcmp_eq)
TILEBENCH_DECLARED_ONLY(vcmp_ge)
TILEBENCH_DECLARED_ONLY(vcmp_gt)
TILEBENCH_DECLARED_ONLY(vcmp_le)
TILEBENCH_DECLARED_ONLY(vcmp_lt)
TILEBENCH_DECLARED_ONLY(vcmp_ne)
TILEBENCH_DECLARED_ONLY(vcmpv_eq)
TILEBENCH_DECLARED_ONLY(vcmpv_ge)
TILEBENCH_DECLARED_ONLY(vcmpv_gt)
TILEBENCH_DECLARED_ONLY(vcmpv_le)
TILEBENCH_DECLARED_ONLY(vcmpv_lt)
TILEBENCH_DECLARED_ONLY(vcmpv_ne)
TILEBENCH_DECLARED_ONLY(vcmpvs_eq)
TILEBENCH_DECLARED_ONLY(vcmpvs_ge)
TILEBENCH_DECLARED_ONLY(vcmpvs_gt)
TILEBENCH_DECLARED_ONLY(vcmpvs_le)
TILEBENCH_DECLARED_ONLY(vcmpvs_lt)
TILEBENCH_DECLARED_ONLY(vcmpvs_ne)
TILEBENCH_DECLARED_ONLY(vconv_bf162f32)
TILEBENCH_DECLARED_ONLY(vconv_f162f32)
TILEBENCH_DECLARED_ONLY(vconv_f162s32r)
TILEBENCH_DECLARED_ONLY(vconv_f322bf16r)
TILEBENCH_DECLARED_ONLY(vconv_f322f16r)
TILEBENCH_DECLARED_ONLY(vconv_f322s16r)
TILEBENCH_DECLARED_ONLY(vconv_f322s32f)
TILEBENCH_DECLARED_ONLY(vconv_f322s32r)
TILEBENCH_DECLARED_ONLY(vconv_s162f16)
TILEBENCH_DECLARED_ONLY(vconv_s162f32)
TILEBENCH_DECLARED_ONLY(vconv_s322f32)
TILEBENCH_DECLARED_ONLY(vector_dup)
TILEBENCH_DECLARED_ONLY(vgather)
TILEBENCH_DECLARED_ONLY(vmax)
TILEBENCH_DECLARED_ONLY(vmin)
TILEBENCH_DECLARED_ONLY(vmul)
TILEBENCH_DECLARED_ONLY(vmuls)
TILEBENCH_DECLARED_ONLY(vreducev2)
TILEBENCH_DECLARED_ONLY(vsel)
TILEBENCH_DECLARED_ONLY(vsub)

// NOLINTEND(readability-identifier-naming)

}  // namespace tilebench::loader::built_in
