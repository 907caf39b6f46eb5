//go:build !purego

#include "textflag.h"

DATA lanes<>+0(SB)/8, $1
DATA lanes<>+8(SB)/8, $2
DATA lanes<>+16(SB)/8, $4
DATA lanes<>+24(SB)/8, $8
GLOBL lanes<>(SB), RODATA|NOPTR, $32

// func stampsKernel(stamps *uint64, fours int, baseline, visible uint64) (mask, before, after uint64)
//
// AVX2 has a maximum and a minimum for floats, but not for 64-bit integers. Frames
// are below 1<<61, so with that bit set they are normal floats, in the same order.
TEXT ·stampsKernel(SB), NOSPLIT, $0-56
	MOVQ         stamps+0(FP), SI
	MOVQ         fours+8(FP), CX
	VPBROADCASTQ baseline+16(FP), Y0
	VPBROADCASTQ visible+24(FP), Y1
	VMOVDQU      lanes<>(SB), Y2    // the bits of the four in hand
	VPCMPEQQ     Y3, Y3, Y3
	VPSRLQ       $2, Y3, Y4         // the earliest stamp after baseline, or a float above all
	VPSRLQ       $63, Y3, Y3
	VPSLLQ       $61, Y3, Y3
	VMOVDQU      Y3, Y5             // the latest stamp that is not after baseline
	VPXOR        Y6, Y6, Y6         // the mask

four:
	VPAND     Y1, Y2, Y7
	VPCMPEQQ  Y2, Y7, Y7
	VPAND     (SI), Y7, Y7
	VPCMPGTQ  Y0, Y7, Y8
	VPAND     Y2, Y8, Y9
	VPOR      Y9, Y6, Y6
	VPANDN    Y7, Y8, Y9
	VPOR      Y3, Y9, Y9
	VMAXPD    Y9, Y5, Y5
	VPOR      Y3, Y7, Y7
	VMINPD    Y7, Y4, Y7
	VBLENDVPD Y8, Y7, Y4, Y4
	VPSLLQ    $4, Y2, Y2
	ADDQ      $32, SI
	DECQ      CX
	JGT       four

	VEXTRACTI128 $1, Y6, X7
	VEXTRACTF128 $1, Y5, X8
	VEXTRACTF128 $1, Y4, X9
	VPOR         X7, X6, X6
	VMAXPD       X8, X5, X5
	VMINPD       X9, X4, X4
	VPSHUFD      $14, X6, X7
	VPSHUFD      $14, X5, X8
	VPSHUFD      $14, X4, X9
	VPOR         X7, X6, X6
	VMAXSD       X8, X5, X5
	VMINSD       X9, X4, X4
	VPXOR        X3, X5, X5
	VPXOR        X3, X4, X4
	VMOVQ        X6, mask+32(FP)
	VMOVQ        X5, before+40(FP)
	VMOVQ        X4, after+48(FP)
	VZEROUPPER
	RET
