/* The kernels that have a replacement on Armv7-M: see common/dispatch.h. */
#ifndef PQO_ARCH_ARMV7M_KERNELS_H
#define PQO_ARCH_ARMV7M_KERNELS_H

#define PQO_REPLACE_pqo_keccak_permute , pqo_keccak_permute_armv7m
#define PQO_REPLACE_pqo_sha256_compress , pqo_sha256_compress_armv7m
#define PQO_REPLACE_pqo_ring_forward , pqo_ring_forward_armv7m
#define PQO_REPLACE_pqo_ring_inverse , pqo_ring_inverse_armv7m
#define PQO_REPLACE_pqo_ring_multiply , pqo_ring_multiply_armv7m
#define PQO_REPLACE_pqo_ring_multiply_matrix , pqo_ring_multiply_matrix_armv7m
#define PQO_REPLACE_pqo_ring_add , pqo_ring_add_armv7m
#define PQO_REPLACE_pqo_ring_subtract , pqo_ring_subtract_armv7m
#define PQO_REPLACE_pqo_ring_difference , pqo_ring_difference_armv7m
#define PQO_REPLACE_pqo_ring32_forward , pqo_ring32_forward_armv7m
#define PQO_REPLACE_pqo_ring32_inverse , pqo_ring32_inverse_armv7m
#define PQO_REPLACE_pqo_ring32_scale , pqo_ring32_scale_armv7m

#ifdef __ARM_FEATURE_DSP
#define PQO_REPLACE_pqo_ring_squared_norm , pqo_ring_squared_norm_armv7m
#endif

#endif
