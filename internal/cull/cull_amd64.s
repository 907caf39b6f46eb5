//go:build !purego

#include "textflag.h"

#define AT_MOST $2

// PROBE spreads each field of the Probe at BX over a register.
#define PROBE(x, y, z, wy, wz, pad) \
	VBROADCASTSS 0(BX), x   \
	VBROADCASTSS 4(BX), y   \
	VBROADCASTSS 8(BX), z   \
	VBROADCASTSS 12(BX), wy \
	VBROADCASTSS 16(BX), wz \
	VBROADCASTSS 20(BX), pad

// MEASURE takes the points from lane CX on. It leaves their squared distances
// in d, their radii in r and the radii squared in rr, and spoils t.
#define MEASURE(x, y, z, wy, wz, pad, d, t, rr, r) \
	VSUBPS (SI)(CX*4), x, d     \
	VSUBPS 256(SI)(CX*4), y, t  \
	VSUBPS 512(SI)(CX*4), z, rr \
	VMULPS wy, t, t             \
	VMULPS wz, rr, rr           \
	VMULPS d, d, d              \
	VMULPS t, t, t              \
	VMULPS rr, rr, rr           \
	VADDPS t, d, d              \
	VADDPS rr, d, d             \
	VADDPS (DI)(CX*4), pad, r   \
	VMULPS r, r, rr

// func cullAVX2(points *Points, radii *Column, n int, from *Probe) uint64
TEXT ·cullAVX2(SB), NOSPLIT, $0-40
	MOVQ points+0(FP), SI
	MOVQ radii+8(FP), DI
	MOVQ n+16(FP), DX
	MOVQ from+24(FP), BX
	PROBE(Y0, Y1, Y2, Y3, Y4, Y5)
	VXORPS X10, X10, X10
	XORQ AX, AX
	XORQ CX, CX

loop:
	CMPQ CX, DX
	JGE  done
	MEASURE(Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7, Y8, Y9)
	VCMPPS AT_MOST, Y8, Y6, Y6
	VCMPPS AT_MOST, Y9, Y10, Y9
	VANDPS Y9, Y6, Y6
	VMOVMSKPS Y6, BX
	SHLQ CX, BX
	ORQ  BX, AX
	ADDQ $8, CX
	JMP  loop

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET

// func cullAVX512(points *Points, radii *Column, n int, from *Probe) uint64
TEXT ·cullAVX512(SB), NOSPLIT, $0-40
	MOVQ points+0(FP), SI
	MOVQ radii+8(FP), DI
	MOVQ n+16(FP), DX
	MOVQ from+24(FP), BX
	PROBE(Z0, Z1, Z2, Z3, Z4, Z5)
	VXORPS X10, X10, X10
	XORQ AX, AX
	XORQ CX, CX

loop:
	CMPQ CX, DX
	JGE  done
	MEASURE(Z0, Z1, Z2, Z3, Z4, Z5, Z6, Z7, Z8, Z9)
	VCMPPS AT_MOST, Z9, Z10, K1
	VCMPPS AT_MOST, Z8, Z6, K1, K2
	KMOVW K2, BX
	SHLQ CX, BX
	ORQ  BX, AX
	ADDQ $16, CX
	JMP  loop

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
