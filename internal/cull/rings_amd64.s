//go:build !purego

#include "textflag.h"

#define BELOW $1
#define AT_MOST $2

// func ringsAVX2(points *Points, n int, from *Cone, radiiSq []float32, masks []uint64) uint64
TEXT ·ringsAVX2(SB), NOSPLIT, $0-80
	MOVQ points+0(FP), SI
	MOVQ n+8(FP), DX
	MOVQ from+16(FP), BX
	MOVQ radiiSq_base+24(FP), R8
	MOVQ radiiSq_len+32(FP), R9
	MOVQ masks_base+48(FP), DI
	VBROADCASTSS 0(BX), Y0
	VBROADCASTSS 4(BX), Y1
	VBROADCASTSS 8(BX), Y2
	VBROADCASTSS 12(BX), Y3
	VBROADCASTSS 16(BX), Y4
	VBROADCASTSS 20(BX), Y5
	VBROADCASTSS 24(BX), Y6
	XORQ AX, AX
	XORQ CX, CX

	// Each turn takes eight points, and writes one byte of every mask.
points:
	CMPQ CX, DX
	JGE  done
	VMOVUPS (SI)(CX*4), Y7
	VMOVUPS 256(SI)(CX*4), Y8
	VMOVUPS 512(SI)(CX*4), Y9
	VSUBPS Y0, Y7, Y7
	VSUBPS Y1, Y8, Y8
	VSUBPS Y2, Y9, Y9

	// Y10 is how far they are along the axis.
	VMULPS Y3, Y7, Y10
	VMULPS Y4, Y8, Y11
	VMULPS Y5, Y9, Y12
	VADDPS Y11, Y10, Y10
	VADDPS Y12, Y10, Y10

	// Y7 is their squared distances.
	VMULPS Y7, Y7, Y7
	VMULPS Y8, Y8, Y8
	VMULPS Y9, Y9, Y9
	VADDPS Y8, Y7, Y7
	VADDPS Y9, Y7, Y7

	VSQRTPS Y7, Y8
	VMULPS Y6, Y8, Y8
	VCMPPS BELOW, Y8, Y10, Y8
	VMOVMSKPS Y8, BX
	SHLQ CX, BX
	ORQ  BX, AX
	XORQ R10, R10

rings:
	CMPQ R10, R9
	JGE  next
	VBROADCASTSS (R8)(R10*4), Y8
	VCMPPS AT_MOST, Y8, Y7, Y8
	VMOVMSKPS Y8, BX
	MOVB BX, (DI)(R10*8)
	INCQ R10
	JMP  rings

next:
	INCQ DI
	ADDQ $8, CX
	JMP  points

done:
	VZEROUPPER
	MOVQ AX, ret+72(FP)
	RET
