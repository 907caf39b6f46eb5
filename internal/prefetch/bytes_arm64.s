//go:build !purego

#include "textflag.h"

// func bytes(p unsafe.Pointer, n uintptr)
TEXT ·bytes(SB), NOSPLIT, $0-16
	MOVD p+0(FP), R0
	MOVD n+8(FP), R1
	ADD  R0, R1
	AND  $-64, R0

loop:
	PRFM (R0), PLDL1KEEP
	ADD  $64, R0
	CMP  R1, R0
	BLO  loop
	RET

// func indexed(base unsafe.Pointer, size uintptr, records unsafe.Pointer, stride uintptr, n int)
TEXT ·indexed(SB), NOSPLIT, $0-40
	MOVD base+0(FP), R0
	MOVD size+8(FP), R1
	MOVD records+16(FP), R2
	MOVD stride+24(FP), R3
	MOVD n+32(FP), R4

loop:
	MOVWU (R2), R5
	MADD  R1, R0, R5, R5
	PRFM  (R5), PLDL1KEEP
	ADD   R3, R2
	SUBS  $1, R4
	BGT   loop
	RET
